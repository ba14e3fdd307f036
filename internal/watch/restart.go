package watch

import (
	"cmp"
	"context"
	"net"
	"net/url"
	"time"
)

// Restart calls back, on a goroutine of its own, once the server at a URL takes
// connections again after it did not. It sends the server nothing.
func Restart(ctx context.Context, address string, back func()) {
	u, err := url.Parse(address)
	if err != nil {
		return
	}
	pause := 3 * time.Second
	if u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback() {
		pause = 100 * time.Millisecond
	}
	dialer := net.Dialer{Timeout: 3 * time.Second}
	isUp := func() bool {
		conn, err := dialer.DialContext(ctx, "tcp", net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), u.Scheme)))
		if err == nil {
			conn.Close()
		}
		return err == nil
	}
	wasUp := isUp()
	go func() {
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			up := isUp()
			if up && !wasUp {
				back()
			}
			wasUp = up
		}
	}()
}
