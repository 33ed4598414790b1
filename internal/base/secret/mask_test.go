package secret

import (
	"strings"
	"testing"
)

var environ = []string{
	"CI_TOKEN=planted-token-123", "DEPLOY=ghp_a1B2c3D4e5F6g7H8i9J0",
	"AWS_SECRET_ACCESS_KEY=/Jal7XUtnFEMI4K7MDENGbPxRfiCY/abc",
	"SIGNING_KEY=-----BEGIN-----\nb3BlbnNzaC1rZXk\n", "CXXFLAGS=-O2 -DSALT=pepper42x -DBACKEND=threads",
	"INDEX=https://me:opensesame@example.org",
	"USE_AUTH=true", "BUILD=Release", "KEY_STYLE=Release", "TOKEN_FILE=/run/token",
	"SECRET_HOME=/opt/vault", "AUTH_VERSION=12.4.131",
	"HOST=x86_64-conda-linux-gnu", "GITHUB_SHA=0123456789abcdef0123456789abcdef01234567",
	"GIT_AUTHOR_NAME=builder", "PWD=/src/project",
	"GITHUB_JOB=compilation", "TOKENIZERS_PARALLELISM=parallel", "CACHE_KEY=linux-gcc13",
}

func TestSecretsAreHidden(t *testing.T) {
	for _, test := range []struct{ text, want string }{
		{"got planted-token-123, ghp_a1B2c3D4e5F6g7H8i9J0", "got [hidden], [hidden]"},
		{"/Jal7XUtnFEMI4K7MDENGbPxRfiCY/abc\n  b3BlbnNzaC1rZXk", "[hidden]\n  [hidden]"},
		{"'pepper42x' undeclared; opensesame", "'[hidden]' undeclared; [hidden]"},
		{
			"g++ -DKEY=SECRET -D X=hunter2 -Wp,-DY=hunter2 a.cc",
			"g++ -DKEY=[hidden] -D X=[hidden] -Wp,-DY=[hidden] a.cc",
		},
		{`-DKEY="a b" -DKEY=\"abc\"`, `-DKEY="[hidden]" -DKEY=\"[hidden]\"`},
		{`'-DKEY=abc' -DKEY='"abc"'`, `'-DKEY=[hidden]' -DKEY='"[hidden]"'`},
		{`cl /DKEY=abc && cmake -DAPI_TOKEN:STRING=abc`, `cl /DKEY=[hidden] && cmake -DAPI_TOKEN:STRING=[hidden]`},
		{`-DCMAKE_CXX_FLAGS="-O2 -DKEY=abc"`, `-DCMAKE_CXX_FLAGS="-O2 -DKEY=[hidden]"`},
		{"nvcc -DA=1,KEY=abc -DPIN=81726354", "nvcc -DA=[hidden] -DPIN=[hidden]"},
		{
			"https://ci:p@ss@example.org/a https://abcdefghijklmn@b.org",
			"https://ci:[hidden]@example.org/a https://[hidden]@b.org",
		},
		{"https://example.org/a?v=1&access_token=abc&b=2", "https://example.org/a?v=1&access_token=[hidden]&b=2"},
		{"+ NPM_TOKEN=abc tool --password=abc", "+ NPM_TOKEN=[hidden] tool --password=[hidden]"},
		{"> Authorization: Bearer abc", "> Authorization: Bearer [hidden]"},
	} {
		if got := NewMasker(environ).Mask(test.text); got != test.want {
			t.Errorf("got  %s\nwant %s", got, test.want)
		}
	}
}

func TestOrdinaryOutputStays(t *testing.T) {
	for _, text := range []string{
		"true Release /run/token /opt/vault 12.4.131 /src/project builder threads parallel linux-gcc13",
		"x86_64-conda-linux-gnu-g++: compilation terminated at 0123456789abcdef0123456789abcdef01234567",
		`-DNDEBUG -DA=1 -DUSE_AUTH=ON -DMODE=Release -DV="1.2.3-rc1" -DROOT=/usr/local`,
		`-DARCHS=80;90a-real -DGPU=compute_80 -DKEY=$KEY`,
		`-D__CUDA_ARCH_LIST__=520,700 -DCMAKE_GENERATOR=Makefiles -DCONFIG=config.h -DSTD_AFTER=201402 -DT=float`,
		"ssh://git@example.org:22/a https://example.org:8080/a@b?page=2 error: expected token: key=value",
	} {
		if got := NewMasker(environ).Mask(text); got != text {
			t.Errorf("got  %s\nwant %s", got, text)
		}
	}
}

func TestNoCutShowsAPartOfASecret(t *testing.T) {
	const text = "a ZZZZZZZZ b -DKEY=ZZZZ c https://me:ZZZZ@example.org"
	masker := NewMasker([]string{"TOKEN=ZZZZZZZZ"})
	for start := range len(text) {
		for end := start; end <= len(text); end++ {
			got := masker.Excerpt(text, start, end)
			want := strings.ReplaceAll(text[start:end], "Z", "")
			if strings.Contains(got, "Z") || strings.ReplaceAll(got, hidden, "") != want {
				t.Fatalf("%q became %q", text[start:end], got)
			}
		}
	}
}
