//go:build unix

package wire

import (
	"errors"
	"net"
	"os/exec"
	"syscall"
)

// A group is a process group, so that what npx or a shell starts ends too.
type group int

func startGroup(cmd *exec.Cmd) (group, error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	return group(cmd.Process.Pid), nil
}

func (g group) terminate() { _ = syscall.Kill(-int(g), syscall.SIGTERM) }

func (g group) kill() { _ = syscall.Kill(-int(g), syscall.SIGKILL) }

// hungUp reports, without reading or waiting, that the other end has closed.
func hungUp(conn net.Conn) bool {
	socket, err := conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return true
	}
	var closed bool
	err = socket.Control(func(fd uintptr) {
		var next [1]byte
		n, _, err := syscall.Recvfrom(int(fd), next[:], syscall.MSG_PEEK)
		closed = n == 0 && err == nil || errors.Is(err, syscall.ECONNRESET)
	})
	return closed || err != nil
}
