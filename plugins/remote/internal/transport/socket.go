package transport

import (
	"context"
	"net"

	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
)

// sendBuffer holds a usual chunk, so that the two processes do not take turns every 200 KB.
const sendBuffer = 2 << 20

// UnixSocket returns the credentials of either end of a private Unix socket: none. They
// enlarge its send buffer, since go-plugin shows the connection to nothing else.
func UnixSocket() credentials.TransportCredentials { return unixSocket{insecure.NewCredentials()} }

type unixSocket struct {
	credentials.TransportCredentials
}

func (s unixSocket) ClientHandshake(ctx context.Context, authority string, conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	return s.TransportCredentials.ClientHandshake(ctx, authority, enlarged(conn))
}

func (s unixSocket) ServerHandshake(conn net.Conn) (net.Conn, credentials.AuthInfo, error) {
	return s.TransportCredentials.ServerHandshake(enlarged(conn))
}

func (unixSocket) Clone() credentials.TransportCredentials { return UnixSocket() }

func enlarged(conn net.Conn) net.Conn {
	if unix, ok := conn.(*net.UnixConn); ok {
		_ = unix.SetWriteBuffer(sendBuffer) // a system that allows less is only slower
	}
	return conn
}
