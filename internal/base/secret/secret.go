// Package secret hides values that may be credentials.
package secret

import (
	"crypto/sha256"
	"encoding/hex"
)

// Hash stands in for a value: equal values can be recognised, but not read.
func Hash(value string) string {
	sum := sha256.Sum256([]byte(value))
	return "sha256:" + hex.EncodeToString(sum[:8])
}
