package dump

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"strings"
)

// jsonDocument streams one JSON value, so that a list of any length is read an item at a time.
type jsonDocument struct {
	*scanner
	decoder *json.Decoder
	// newlines counts those that the decoder has read, and room how much more it may read for one value.
	newlines, room int
	// lent is how many bytes the decoder has been given that are still in the scanner's buffer.
	lent      int
	readError error
}

var errValueTooLarge = errors.New("value too large")

func (d *jsonDocument) Read(p []byte) (int, error) {
	if d.readError != nil {
		return 0, d.readError
	}
	if d.room <= 0 {
		return 0, errValueTooLarge
	}
	// The decoder reads past the end of its value, so its last piece is only lent.
	// The scanner goes on with the rest of that.
	_, _ = d.text.Discard(d.lent) // These bytes are buffered, so it cannot fail.
	_, err := d.text.Peek(1)
	ahead, _ := d.text.Peek(min(len(p), d.text.Buffered()))
	n := copy(p, ahead)
	d.lent = n
	d.room -= n
	d.newlines += bytes.Count(ahead, []byte("\n"))
	if !errors.Is(err, io.EOF) {
		d.readError = err
	}
	return n, err
}

func (s *scanner) scanJSON() error {
	d := &jsonDocument{scanner: s}
	d.decoder = json.NewDecoder(d)
	if err := d.scanValue(); err != nil {
		return d.explain(err)
	}
	unread := d.unread()
	s.line += d.newlines - bytes.Count(unread, []byte("\n"))
	_, err := s.text.Discard(d.lent - len(unread))
	return err
}

func (d *jsonDocument) unread() []byte {
	unread, _ := io.ReadAll(d.decoder.Buffered()) // A buffer's reader cannot fail.
	return unread
}

// currentLine is where the decoder is, past any white space.
func (d *jsonDocument) currentLine() int {
	return d.line + 1 + d.newlines - bytes.Count(bytes.TrimLeft(d.unread(), " \t\r\n,:"), []byte("\n"))
}

func (d *jsonDocument) token() (json.Token, error) {
	d.room = maxObjectBytes
	return d.decoder.Token()
}

func (d *jsonDocument) value() (json.RawMessage, error) {
	d.room = maxObjectBytes
	var raw json.RawMessage
	err := d.decoder.Decode(&raw)
	return raw, err
}

func (d *jsonDocument) scanValue() error {
	opening, err := d.token()
	if err != nil {
		return err
	}
	if opening == json.Delim('[') {
		return errors.Join(d.scanItems(), d.out.endBareList())
	}
	firstLine := d.currentLine()
	size := 0
	fields := map[string]json.RawMessage{}
	for d.decoder.More() {
		token, err := d.token()
		if err != nil {
			return err
		}
		key, _ := token.(string)
		fields[key], err = d.scanField(key)
		if err != nil {
			return err
		}
		size += len(key) + len(fields[key])
		if size > maxObjectBytes {
			return errValueTooLarge
		}
	}
	if _, err := d.token(); err != nil {
		return err
	}
	rest, err := json.Marshal(fields)
	if err != nil {
		return err
	}
	if err := checkListIsWhole(rest, firstLine); err != nil {
		return err
	}
	return d.out.document(rest, firstLine)
}

func (d *jsonDocument) scanField(key string) (json.RawMessage, error) {
	if key != "items" {
		return d.value()
	}
	opening, err := d.token()
	switch {
	case err != nil:
		return nil, err
	case opening == json.Delim('['):
		return json.RawMessage("[]"), d.scanItems()
	case opening == nil:
		return json.RawMessage("[]"), nil
	default:
		return nil, errorAt(d.currentLine(), "items is not a list")
	}
}

func (d *jsonDocument) scanItems() error {
	for d.decoder.More() {
		line := d.currentLine()
		raw, err := d.value()
		if err != nil {
			return err
		}
		if err := d.out.item(raw, line); err != nil {
			return err
		}
	}
	_, err := d.token()
	return err
}

func (d *jsonDocument) explain(err error) error {
	if inText, ok := errors.AsType[*lineError](err); ok {
		return inText
	}
	line := d.currentLine()
	switch {
	case d.readError != nil:
		return d.readError
	case errors.Is(err, errValueTooLarge):
		return tooLarge(line)
	case strings.Contains(err.Error(), "exceeded max depth"):
		return tooDeep(line)
	case errors.Is(err, io.EOF), errors.Is(err, io.ErrUnexpectedEOF):
		return errorAt(d.line+1+d.newlines, "the JSON ends early: the file is cut off")
	default:
		// The decoder is at the start of the bad value. Parsing that alone gives the place within it.
		value := bytes.TrimLeft(d.unread(), " \t\r\n,:")
		within, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(value, new(json.RawMessage)))
		if ok && within.Error() == err.Error() {
			line += bytes.Count(value[:max(within.Offset-1, 0)], []byte("\n"))
		}
		return errorAt(line, "not valid JSON: %v", err)
	}
}
