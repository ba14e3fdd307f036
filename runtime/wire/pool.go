package wire

import (
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/http/httptrace"
	"sync/atomic"
	"time"
)

const maxIdle = 16

func newPool() *http.Transport {
	return &http.Transport{
		Proxy: http.ProxyFromEnvironment,
		DialContext: func(ctx context.Context, network, address string) (net.Conn, error) {
			conn, err := (&net.Dialer{Timeout: 30 * time.Second}).DialContext(ctx, network, address)
			if err != nil {
				return nil, err
			}
			return &countedConn{Conn: conn}, nil
		},
		ForceAttemptHTTP2:   true,
		TLSHandshakeTimeout: 30 * time.Second,
		MaxIdleConnsPerHost: maxIdle,
		// Node and uvicorn hang up after 5 s. A call that crossed with that would
		// be lost, and could not be sent again.
		IdleConnTimeout: 4 * time.Second,
	}
}

// A countedConn tells a request that never left from one that may have arrived.
type countedConn struct {
	net.Conn
	written atomic.Int64
}

func (c *countedConn) Write(p []byte) (int, error) {
	c.written.Add(int64(len(p))) // first, so that the count is never too low
	n, err := c.Conn.Write(p)
	c.written.Add(int64(n - len(p)))
	return n, err
}

// connUse is one request's use of a connection.
type connUse struct {
	conn   *countedConn
	before int64
	reused bool
	dead   bool
}

func (u *connUse) start(info httptrace.GotConnInfo) {
	conn := info.Conn
	for secure, ok := conn.(*tls.Conn); ok; secure, ok = conn.(*tls.Conn) {
		conn = secure.NetConn()
	}
	counted, ok := conn.(*countedConn)
	if !ok { // wrapped by a proxy, so assume that it was written to

		*u = connUse{conn: &countedConn{}, before: -1}
		return
	}
	*u = connUse{conn: counted, before: counted.written.Load(), reused: info.Reused}
	// net/http learns of a hang-up only when its reader is next scheduled.
	if u.dead = info.Reused && hungUp(counted.Conn); u.dead {
		counted.Close()
	}
}

func (u *connUse) wrote() bool { return u.conn != nil && !u.dead && u.conn.written.Load() != u.before }
