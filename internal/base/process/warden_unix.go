//go:build unix

package process

import (
	"fmt"
	"os"
	"os/exec"
	"sync"
	"syscall"
)

// The warden is a shell that outlives this process. All guards share one.
var warden struct {
	sync.Mutex
	guards int
	input  *os.File
	ended  chan struct{}
}

// wardenScript keeps the list of live groups, and kills them when its input closes.
const wardenScript = `live=' '
while read -r sign id; do
  if [ "$sign" = + ]; then live="$live$id "; else live="${live%% $id *} ${live#* $id }"; fi
done
for id in $live; do kill -s KILL -- "-$id" 2>/dev/null; done`

// Guard makes sure that programs started from now on end even if this process gets SIGKILL, which it
// cannot catch. The returned function ends the guard. Where no shell can start, programs run unguarded.
func Guard() (stop func()) {
	warden.Lock()
	defer warden.Unlock()
	if warden.guards == 0 {
		pipe, input, err := os.Pipe()
		if err != nil {
			return func() {}
		}
		warden.input, warden.ended = input, make(chan struct{})
		// The pipe holds what we tell the warden while it starts, so nothing waits for that.
		go runWarden(pipe, warden.ended)
	}
	warden.guards++
	return endGuard
}

func runWarden(pipe *os.File, ended chan<- struct{}) {
	defer close(ended)
	cmd := exec.Command("/bin/sh", "-c", wardenScript)
	cmd.Stdin, cmd.Env, cmd.SysProcAttr = pipe, []string{}, &syscall.SysProcAttr{Setpgid: true}
	err := cmd.Start()
	_ = pipe.Close()
	if err == nil {
		_ = cmd.Wait()
	}
}

func endGuard() {
	warden.Lock()
	defer warden.Unlock()
	warden.guards--
	if warden.guards == 0 {
		_ = warden.input.Close()
		warden.input = nil
		<-warden.ended
	}
}

func tellWarden(sign string, id int) {
	warden.Lock()
	defer warden.Unlock()
	if warden.input != nil {
		fmt.Fprintln(warden.input, sign, id)
	}
}
