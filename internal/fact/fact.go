// Package fact declares each fact once. Every list of facts, in the code, the schemas and the manual, comes from its table.
package fact
