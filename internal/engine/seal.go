package engine

import (
	"cmp"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha512"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclwrite"

	"github.com/tfmod/tfmod/internal/config"
)

// A root that encrypts its state may refuse a copy in the clear, and its owner wants none on the disk.
// So the copy and its plans are encrypted with a passphrase that lasts for one run.

const (
	passphraseVariable = "TF_VAR_tfmod_passphrase"
	// An override file cannot declare a variable.
	sealVariableFile = "~tfmod_seal.tf"
	sealVariable     = "variable \"tfmod_passphrase\" {\n  type      = string\n  sensitive = true\n}\n"
	sealOverrideFile = "~tfmod_seal_override.tf"
	sealOverride     = `terraform {
  encryption {
    key_provider "pbkdf2" "tfmod_copy" {
      passphrase = var.tfmod_passphrase
      iterations = %d
    }
    method "aes_gcm" "tfmod_copy" {
      keys = key_provider.pbkdf2.tfmod_copy
    }
    state {
      method = method.aes_gcm.tfmod_copy
    }
    plan {
      method = method.aes_gcm.tfmod_copy
    }
  }
}
`
	// These are the fewest that OpenTofu takes. The passphrase is random, so the salt need not be.
	sealIterations = 200_000
	sealSalt       = "tfmod"
	sealKeyLength  = 32
)

// passphrase is the same for a run and its stand-ins.
var passphrase = sync.OnceValue(func() string { return cmp.Or(os.Getenv(passphraseVariable), rand.Text()) })

var sealer = sync.OnceValue(func() cipher.AEAD {
	// None of them fails with these lengths.
	key, _ := pbkdf2.Key(sha512.New, passphrase(), []byte(sealSalt), sealIterations, sealKeyLength)
	block, _ := aes.NewCipher(key)
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
})

func unseal(file string) ([]byte, error) {
	sealed, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	return sealer().Open(nil, nil, sealed, nil)
}

// sealedState is State as the root takes it. If that is encrypted, the root gets the files that decrypt it.
func (w Workdir) sealedState(ctx context.Context) ([]byte, error) {
	module, err := new(config.Loader).Module(w.Dir)
	if err != nil || !module.IsEncrypted() && w.getenv("TF_ENCRYPTION") == "" {
		return w.State, err
	}
	// Terraform ignores that variable, and .tofu files.
	if engine, err := w.release(ctx); err != nil || !engine.isTofu {
		return w.State, err
	}
	if err := errors.Join(
		os.WriteFile(filepath.Join(w.Dir, sealVariableFile), []byte(sealVariable), 0o600),
		os.WriteFile(filepath.Join(w.Dir, sealOverrideFile), fmt.Appendf(nil, sealOverride, sealIterations), 0o600),
	); err != nil {
		return nil, FileError(w.Dir, err)
	}
	type keyProvider struct {
		Salt       []byte `json:"salt"`
		Iterations int    `json:"iterations"`
		Hash       string `json:"hash_function"`
		KeyLength  int    `json:"key_length"`
	}
	type sealed struct {
		Meta    map[string][]byte `json:"meta"`
		Data    []byte            `json:"encrypted_data"`
		Version string            `json:"encryption_version"`
	}
	meta, _ := json.Marshal(keyProvider{[]byte(sealSalt), sealIterations, "sha512", sealKeyLength}) // It holds nothing that could fail.
	return json.Marshal(sealed{map[string][]byte{"key_provider.pbkdf2.tfmod_copy": meta}, sealer().Seal(nil, nil, w.State, nil), "v0"})
}

// withoutTargets keeps the value of TF_ENCRYPTION from outranking the override file.
func withoutTargets(encryption string) string {
	var blocks map[string]json.RawMessage
	if json.Unmarshal([]byte(encryption), &blocks) == nil {
		delete(blocks, "state")
		delete(blocks, "plan")
		text, _ := json.Marshal(blocks) // It has just been JSON.
		return string(text)
	}
	file, diagnostics := hclwrite.ParseConfig([]byte(encryption), "", hcl.InitialPos)
	if diagnostics.HasErrors() {
		return encryption // The engine says what is wrong.
	}
	file.Body().RemoveBlock(file.Body().FirstMatchingBlock("state", nil))
	file.Body().RemoveBlock(file.Body().FirstMatchingBlock("plan", nil))
	return string(file.Bytes())
}
