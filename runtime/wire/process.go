package wire

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"
)

// How long a process gets at each step of being stopped.
const (
	exitGrace = 200 * time.Millisecond // after stdin closes
	termGrace = time.Second            // after it is asked to end
	pipeGrace = 500 * time.Millisecond // for its last output
)

const tailLines = 6

// A process is a stdio server with all that it started.
type process struct {
	cfg                   *Config
	cmd                   *exec.Cmd
	group                 group
	stdin, stdout, stderr *os.File
	exited, drained       chan struct{}
	stopping              sync.Once
	cutOff                *time.Timer

	mu   sync.Mutex
	tail []string // of stderr, since the last result
}

func start(cfg *Config) (*process, *Error) {
	p := &process{cfg: cfg, cmd: exec.Command(cfg.Command[0], cfg.Command[1:]...), exited: make(chan struct{}), drained: make(chan struct{})}
	p.cmd.Dir = cfg.Dir
	p.cmd.Env = p.cmd.Environ()
	for name, text := range cfg.Env {
		p.cmd.Env = append(p.cmd.Env, name+"="+text)
	}
	if err := p.launch(); err != nil {
		if info, statErr := os.Stat(cfg.Dir); cfg.Dir != "" && (statErr != nil || !info.IsDir()) {
			return nil, cfg.fail(Unreachable, "could not be started, because there is no folder %s; correct its cwd", cfg.Dir)
		}
		return nil, cfg.fail(Unreachable, "could not be started%s; check that %q is installed and can be run", aside(rootCause(err)), cfg.Command[0])
	}
	go p.drainStderr()
	go func() {
		defer close(p.exited)
		_ = p.cmd.Wait() // ProcessState has the outcome
		p.group.kill()
		// Something that left the group may still hold the pipes.
		p.cutOff = time.AfterFunc(pipeGrace, func() { closeAll(p.stdout, p.stderr) })
	}()
	return p, nil
}

// launch makes its own pipes, since Wait closes those of exec with output unread.
func (p *process) launch() error {
	inR, inW, err1 := os.Pipe()
	outR, outW, err2 := os.Pipe()
	errR, errW, err3 := os.Pipe()
	defer closeAll(inR, outW, errW)
	p.cmd.Stdin, p.cmd.Stdout, p.cmd.Stderr = inR, outW, errW
	p.stdin, p.stdout, p.stderr = inW, outR, errR
	err := errors.Join(err1, err2, err3)
	if err == nil {
		p.group, err = startGroup(p.cmd)
	}
	if err != nil {
		closeAll(inW, outR, errR)
	}
	return err
}

func closeAll(files ...*os.File) {
	for _, f := range files {
		f.Close()
	}
}

// write stops a process that is still not reading a moment after ctx ends.
func (p *process) write(ctx context.Context, line []byte) error {
	done := make(chan struct{})
	defer close(done)
	defer context.AfterFunc(ctx, func() {
		if !within(done, exitGrace) {
			p.stop()
		}
	})()
	_, err := p.stdin.Write(line)
	return err
}

func (p *process) drainStderr() {
	defer close(p.drained)
	stderr := bufio.NewReaderSize(p.stderr, 2*maxLogText)
	for continued := false; ; {
		line, more, err := stderr.ReadLine()
		if err != nil {
			return
		}
		if !continued {
			p.note(line)
		}
		continued = more
	}
}

func (p *process) note(line []byte) {
	p.cfg.log(Message{Stderr: true}, line)
	text := strings.TrimSpace(clip(line, maxExcerpt))
	if text == "" || strings.HasPrefix(text, "at ") { // a stack's frames would crowd out its cause
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tail = append(p.tail[max(0, len(p.tail)+1-tailLines):], text)
}

// stop ends the process and its group, by the spec's steps, and waits.
func (p *process) stop() {
	p.stopping.Do(func() {
		go p.stdin.Close() // on Windows it waits for a blocked write
		if !within(p.exited, exitGrace) {
			p.group.terminate()
			if !within(p.exited, termGrace) {
				p.group.kill()
			}
		}
		<-p.exited
		<-p.drained
	})
}

// release frees the pipes of a stopped process whose stdout has been read.
func (p *process) release() {
	p.cutOff.Stop()
	closeAll(p.stdin, p.stdout, p.stderr)
}

// forget drops what the process said before a result, which explains no later death.
func (p *process) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.tail = nil
}

func (p *process) lastWords() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return oneLine(strings.Join(p.tail, " | "))
}

// obituary says how a stopped process ended.
func (p *process) obituary() string {
	said := ", with nothing on stderr"
	if words := p.lastWords(); words != "" {
		said = ", saying: " + words
	}
	return fmt.Sprintf("ended before it had answered (%v)%s; run its command by hand to see why", p.cmd.ProcessState, said)
}

func within(done <-chan struct{}, d time.Duration) bool {
	select {
	case <-done:
		return true
	case <-time.After(d):
		return false
	}
}
