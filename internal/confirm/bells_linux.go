package confirm

import (
	"crypto/rand"
	"net"
	"time"

	"golang.org/x/sys/unix"
)

// listenForBells opens a socket for each signal that ends a process once it has reported. The process
// writes to that as the signal comes, and the kernel says who wrote. It returns their addresses.
func listenForBells(rung chan<- bell) (addresses map[int]string, stop func()) {
	addresses = map[int]string{}
	var sockets []*net.UnixConn
	for _, signal := range []unix.Signal{unix.SIGTERM, unix.SIGHUP} {
		address := "unleak-" + rand.Text()
		socket, err := net.ListenUnixgram("unixgram", &net.UnixAddr{Name: "@" + address})
		if err != nil {
			continue // The signal then waits for a call into C to return.
		}
		if raw, err := socket.SyscallConn(); err == nil {
			_ = raw.Control(func(file uintptr) { _ = unix.SetsockoptInt(int(file), unix.SOL_SOCKET, unix.SO_PASSCRED, 1) })
		}
		addresses[int(signal)], sockets = address, append(sockets, socket)
		go hear(socket, int(signal), rung)
	}
	return addresses, func() {
		for _, socket := range sockets {
			socket.Close()
		}
	}
}

func hear(socket *net.UnixConn, signal int, rung chan<- bell) {
	text, control := make([]byte, 1), make([]byte, unix.CmsgSpace(unix.SizeofUcred))
	// One signal rings many times, and the rings of several processes mix.
	heard, since := map[int32]bool{}, time.Now()
	for {
		_, length, _, _, err := socket.ReadMsgUnix(text, control)
		if err != nil {
			return
		}
		if time.Since(since) > nudgeAfter {
			heard, since = map[int32]bool{}, time.Now()
		}
		messages, _ := unix.ParseSocketControlMessage(control[:length])
		for _, message := range messages {
			if sender, err := unix.ParseUnixCredentials(&message); err == nil && !heard[sender.Pid] {
				heard[sender.Pid] = true
				select {
				case rung <- bell{int(sender.Pid), signal}:
				default: // The session has ended.
				}
			}
		}
	}
}
