package parser

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

const byteOrderMark = "\xef\xbb\xbf"

// encoded says how a file's bytes differ from its Source.
type encoded struct {
	bom      bool
	codec    encoding.Encoding // nil for UTF-8
	declared string            // the name that the file gives to codec
	original []byte            // set only if codec does not turn Source back into the same bytes
}

// declaration matches a PEP 263 comment on the first or second line.
var declaration = regexp.MustCompile(`\A(?:[ \t\f]*(?:#[^\r\n]*)?(?:\r\n?|\n))??[ \t\f]*#[^\r\n]*?coding[:=][ \t]*([-\w.]+)`)

// findDeclaration spares most files the regular expression, which is slow on a long comment.
func findDeclaration(source string) []int {
	end := 0
	for range 2 {
		line, _, _ := strings.Cut(source[end:], "\n")
		end = min(end+len(line)+1, len(source))
	}
	if !strings.Contains(source[:end], "coding") {
		return nil
	}
	return declaration.FindStringSubmatchIndex(source[:end])
}

// registeredNames turn Python's spellings of an encoding into IANA's.
var registeredNames = []struct {
	python *regexp.Regexp
	iana   string
}{
	{regexp.MustCompile(`^(utf-?8(-.*)?|u8|utf|cp65001)$`), "utf-8"},
	{regexp.MustCompile(`^(latin|(iso-)?latin-1(-.*)?|iso-8859-1-.*)$`), "iso-8859-1"},
	{regexp.MustCompile(`^latin-?9$`), "iso-8859-15"},
	{regexp.MustCompile(`^latin-(\d+)$`), "latin$1"},
	{regexp.MustCompile(`^iso-?8859-(\d+)$`), "iso-8859-$1"},
	{regexp.MustCompile(`^cp(125\d|874)$`), "windows-$1"},
	{regexp.MustCompile(`^(ascii|646)$`), "us-ascii"},
	{regexp.MustCompile(`^(shift-?jis|s-?jis|cp932|ms932)$`), "shift_jis"},
	{regexp.MustCompile(`^(eucjp|ujis)$`), "euc-jp"},
	{regexp.MustCompile(`^(euckr|cp949|uhc)$`), "euc-kr"},
	{regexp.MustCompile(`^(gb2312|euc-?cn)$`), "gbk"},
	{regexp.MustCompile(`^cp950$`), "big5"},
	{regexp.MustCompile(`^iso2022-?jp$`), "iso-2022-jp"},
	{regexp.MustCompile(`^mac-?roman$`), "macintosh"},
}

// lookUp returns the encoding that Python knows by name, which is nil for UTF-8.
func lookUp(name string) (codec encoding.Encoding, known bool) {
	name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
	for _, row := range registeredNames {
		if row.python.MatchString(name) {
			name = row.python.ReplaceAllString(name, row.iana)
			break
		}
	}
	if name == "utf-8" {
		return nil, true
	}
	codec, err := ianaindex.IANA.Encoding(name)
	return codec, err == nil && codec != nil
}

// Decode reads data as Python does: as UTF-8, unless it declares otherwise. The File has no Root.
// It shares data, which must not change afterwards.
func Decode(data []byte) (*File, error) {
	for _, mark := range []string{"\xff\xfe", "\xfe\xff", "\x00\x00\xfe\xff"} {
		if bytes.HasPrefix(data, []byte(mark)) {
			return nil, &Error{1, 1, "the file is UTF-16 or UTF-32, which Python cannot read; save it as UTF-8"}
		}
	}
	data, bom := bytes.CutPrefix(data, []byte(byteOrderMark))
	f := &File{Source: unsafe.String(unsafe.SliceData(data), len(data)), encoded: encoded{bom: bom}}
	if i := bytes.IndexByte(data, 0); i >= 0 {
		return nil, f.errorAt(int32(i), "null byte: the file is binary data or UTF-16, not Python source")
	}
	if match := findDeclaration(f.Source); match != nil {
		f.declared = f.Source[match[2]:match[3]]
		var known bool
		if f.codec, known = lookUp(f.declared); !known {
			return nil, f.errorAt(int32(match[2]), fmt.Sprintf("unknown or unsupported encoding %q", f.declared))
		}
		if f.codec != nil && bom {
			return nil, f.errorAt(int32(match[2]), fmt.Sprintf("the file declares %s but starts with a UTF-8 byte order mark", f.declared))
		}
	}
	if f.codec != nil {
		return f.transcode(data)
	}
	if !utf8.Valid(data) {
		for i, r := range f.Source {
			if r == utf8.RuneError && !strings.HasPrefix(f.Source[i:], string(utf8.RuneError)) {
				return nil, f.errorAt(int32(i), fmt.Sprintf("byte 0x%02x is not valid UTF-8; save the file as UTF-8 or declare its encoding", data[i]))
			}
		}
	}
	return f, nil
}

func (f *File) transcode(data []byte) (*File, error) {
	invalid := "the file is not valid " + f.declared + ", the encoding that it declares"
	text, err := f.codec.NewDecoder().Bytes(data)
	if err != nil {
		return nil, &Error{1, 1, invalid}
	}
	f.Source = string(text)
	if back, err := f.codec.NewEncoder().Bytes(text); err != nil || !bytes.Equal(back, data) {
		if i := strings.IndexRune(f.Source, utf8.RuneError); i >= 0 {
			return nil, f.errorAt(int32(i), invalid)
		}
		f.original = bytes.Clone(data)
	}
	return f, nil
}

// Saved returns the bytes of a file that has an editor's text: in the encoding that it declares,
// with a control character for each that this lacks.
func Saved(text string) []byte {
	if match := findDeclaration(text); match != nil {
		if codec, _ := lookUp(text[match[2]:match[3]]); codec != nil {
			if data, err := encoding.ReplaceUnsupported(codec.NewEncoder()).Bytes([]byte(text)); err == nil {
				return data
			}
		}
	}
	return []byte(text)
}

// Encode turns source, an edited form of Source, into the file's own encoding,
// with its byte order mark if it had one. Encode(f.Source) gives the bytes that
// were parsed. It fails rather than change a character that was not edited.
func (f *File) Encode(source string) ([]byte, error) {
	switch {
	case f.bom:
		return []byte(byteOrderMark + source), nil
	case f.codec == nil:
		return []byte(source), nil
	case f.original != nil && source == f.Source:
		return bytes.Clone(f.original), nil
	case f.original != nil:
		return nil, fmt.Errorf("writing the file as %s would change bytes that were not edited", f.declared)
	}
	data, err := f.codec.NewEncoder().Bytes([]byte(source))
	if err != nil {
		return nil, fmt.Errorf("writing the file as %s: %w", f.declared, err)
	}
	return data, nil
}
