package server

import (
	"bufio"
	"bytes"
	"encoding/json"
	"io"
	"regexp"
	"strconv"
	"strings"

	"github.com/sourcegraph/jsonrpc2"
)

// stream answers a message that cannot be read with an error, and goes on to the next. The library's would end there.
type stream struct {
	jsonrpc2.ObjectStream
	in *bufio.Reader
}

func newStream(pipe io.ReadWriteCloser) *stream {
	return &stream{jsonrpc2.NewBufferedStream(pipe, jsonrpc2.VSCodeObjectCodec{}), bufio.NewReader(pipe)}
}

// contentLength may follow the rest of a message that was longer than it said.
var contentLength = regexp.MustCompile(`(?i)content-length:\s*(\d{1,9})\s*$`)

func (s *stream) ReadObject(message any) error {
	for {
		body, err := s.body()
		if err != nil {
			return err
		}
		if err = json.Unmarshal(body, message); err == nil {
			return nil
		}
		refusal, request := jsonrpc2.Error{Code: jsonrpc2.CodeInvalidRequest, Message: err.Error()}, struct{ ID *jsonrpc2.ID }{}
		if !json.Valid(body) {
			refusal.Code = jsonrpc2.CodeParseError
		} else if json.Unmarshal(body, &request) != nil {
			request.ID = nil
		}
		if err := s.WriteObject(object{"jsonrpc": "2.0", "id": request.ID, "error": refusal}); err != nil {
			return err
		}
	}
}

// body passes over all that is not under a header with a length.
func (s *stream) body() ([]byte, error) {
	for length := -1; ; {
		line, err := s.in.ReadString('\n')
		if err != nil {
			return nil, err
		}
		if match := contentLength.FindStringSubmatch(line); match != nil {
			length, _ = strconv.Atoi(match[1]) // It is a few digits.
		} else if length >= 0 && strings.TrimSpace(line) == "" {
			var body bytes.Buffer
			_, err := io.CopyN(&body, s.in, int64(length))
			return body.Bytes(), err
		}
	}
}
