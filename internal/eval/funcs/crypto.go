package funcs

import (
	"crypto/rsa"
	"encoding/base64"
	"hash"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"golang.org/x/crypto/ssh"
)

func digest(newHash func() hash.Hash, encode func([]byte) string) func([]byte) (string, error) {
	return func(data []byte) (string, error) {
		h := newHash()
		_, err := h.Write(data)
		return encode(h.Sum(nil)), err
	}
}

func base64HashFunc(newHash func() hash.Hash) function.Function {
	sum := digest(newHash, base64.StdEncoding.EncodeToString)
	return stringFunc(func(text string) (string, error) { return sum([]byte(text)) })
}

// rsaDecrypt also takes PKCS #8 and OpenSSH keys, which the library's function does not.
func rsaDecrypt(args []cty.Value) (cty.Value, error) {
	ciphertext, err := fromBase64(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}
	parsed, err := ssh.ParseRawPrivateKey([]byte(args[1].AsString()))
	key, isRSA := parsed.(*rsa.PrivateKey)
	if err != nil || !isRSA {
		return cty.NilVal, fault("the key is not an unencrypted RSA private key")
	}
	plaintext, err := rsa.DecryptPKCS1v15(nil, key, ciphertext) //nolint:staticcheck // The function is defined by this padding.
	return cty.StringVal(string(plaintext)), err
}
