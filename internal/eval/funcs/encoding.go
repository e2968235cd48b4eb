package funcs

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"io"
	"net/url"
	"unicode/utf8"

	"github.com/zclconf/go-cty/cty"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/ianaindex"
)

func fromBase64(text string) ([]byte, error) {
	data, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return nil, fault("the text is not valid Base64")
	}
	return data, nil
}

func utf8Text(data []byte) (string, error) {
	if !utf8.Valid(data) {
		return "", fault("the content is not valid UTF-8")
	}
	return string(data), nil
}

// base64Decode replaces the library's function, which logs what it decodes.
func base64Decode(text string) (string, error) {
	data, err := fromBase64(text)
	if err != nil {
		return "", err
	}
	return utf8Text(data)
}

func base64Gzip(text string) (string, error) {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	_, err := io.WriteString(w, text)
	// The engines flush before they close, which shows in the bytes.
	err = errors.Join(err, w.Flush(), w.Close())
	return base64.StdEncoding.EncodeToString(packed.Bytes()), err
}

func base64Gunzip(text string) (string, error) {
	packed, err := fromBase64(text)
	if err != nil {
		return "", err
	}
	r, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return "", err
	}
	data, err := readLimited(r)
	return string(data), err
}

func readLimited(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if len(data) > maxBytes {
		return nil, errBytes
	}
	return data, err
}

func urlDecode(text string) (string, error) {
	decoded, err := url.QueryUnescape(text)
	if err != nil {
		return "", fault("the text has an invalid percent escape")
	}
	return decoded, nil
}

func characterSet(name cty.Value) (encoding.Encoding, error) {
	set, err := ianaindex.IANA.Encoding(name.AsString())
	if err != nil || set == nil {
		return nil, fault("the encoding is not a supported IANA name or alias")
	}
	return set, nil
}

func textEncodeBase64(args []cty.Value) (cty.Value, error) {
	set, err := characterSet(args[1])
	if err != nil {
		return cty.NilVal, err
	}
	data, err := set.NewEncoder().Bytes([]byte(args[0].AsString()))
	if err != nil {
		return cty.NilVal, fault("the text has characters that the encoding lacks")
	}
	return cty.StringVal(base64.StdEncoding.EncodeToString(data)), nil
}

func textDecodeBase64(args []cty.Value) (cty.Value, error) {
	set, err := characterSet(args[1])
	if err != nil {
		return cty.NilVal, err
	}
	data, err := fromBase64(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	text, err := set.NewDecoder().Bytes(data)
	if err != nil || bytes.ContainsRune(text, utf8.RuneError) {
		return cty.NilVal, fault("the content is not valid in that encoding")
	}
	return cty.StringVal(string(text)), nil
}
