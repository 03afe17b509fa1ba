package shell

import (
	"bytes"
	"io"
	"strconv"
)

// A mark is the byte 036, the connection's random token, one of these letters and three digits.
const (
	markSync     = 'S' // On both streams: what came before is noise.
	markDone     = 'D' // On both streams: the script has exited, with the number as its status.
	markEnd      = 'E' // On both streams: nothing holds the script's output any more.
	markReceive  = 'R' // The input may be sent.
	markNoInput  = 'I' // The input could not be stored.
	markNoFolder = 'T' // There is no place for temporary files.
	markBecame   = 'B' // A nested shell is listening.
	markSameUser = 'U' // There is no need for a nested shell.
	markLeft     = 'L' // The nested shell has ended as it was told.
	markFailed   = 'F' // On both streams: the nested shell did not start, or was killed.

	markTail = 4
)

// piece is some of a stream: plain bytes, or those of one mark.
type piece struct {
	bytes    []byte
	mark     byte
	number   int
	isStderr bool
}

// split calls yield for each piece of a stream, until either ends.
func split(stream io.Reader, token string, yield func(piece) bool) {
	prefix := []byte("\x1e" + token)
	buffer, held := make([]byte, 64<<10), 0
	for {
		n, err := stream.Read(buffer[held:])
		rest := buffer[:held+n]
		for len(rest) > 0 {
			var next piece
			if at := startOfMark(rest, prefix); at > 0 {
				next.bytes = bytes.Clone(rest[:at])
			} else if len(rest) < len(prefix)+markTail {
				break
			} else {
				next.bytes, next.mark = bytes.Clone(rest[:len(prefix)+markTail]), rest[len(prefix)]
				next.number, _ = strconv.Atoi(string(next.bytes[len(prefix)+1:])) // The shell wrote digits.
			}
			if rest = rest[len(next.bytes):]; !yield(next) {
				return
			}
		}
		if held = copy(buffer, rest); err != nil {
			return
		}
	}
}

// startOfMark returns how many bytes cannot be part of a mark, whatever follows them.
func startOfMark(data, prefix []byte) int {
	if at := bytes.Index(data, prefix); at >= 0 {
		return at
	}
	if at := bytes.LastIndexByte(data, prefix[0]); at >= 0 && bytes.HasPrefix(prefix, data[at:]) {
		return at
	}
	return len(data)
}
