package state

import (
	"bufio"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// generate writes a state of small objects, three to a module instance: the index is at its largest.
func generate(w io.StringWriter, objects int, encode func(string) string) {
	const instance = `
        {
          "index_key": %[1]d,
          "schema_version": 0,
          "attributes": {
            "id": "5f1c7a52-0000-4000-8000-%012[2]d",
            "input": {"value": {"name": "item-%[2]d", "size": %[1]d}, "type": ["object", {"name": "string", "size": "number"}]},
            "output": {"value": {"name": "item-%[2]d", "size": %[1]d}, "type": ["object", {"name": "string", "size": "number"}]},
            "triggers_replace": {"value": "item-%[2]d", "type": "string"}
          },
          "sensitive_attributes": []
        }`
	text := "\ufeff" + `{"version": 4, "resources": [`
	for i := 0; i < objects; i += 3 {
		_, _ = w.WriteString(encode(text + fmt.Sprintf(`{"module": "module.m[\"k%d\"]", "mode": "managed", "type": "terraform_data", "name": "a", "instances": [%s,%s,%s]}`,
			i, fmt.Sprintf(instance, 0, i), fmt.Sprintf(instance, 1, i+1), fmt.Sprintf(instance, 2, i+2))))
		text = ","
	}
	_, _ = w.WriteString(encode("]}"))
}

func asUTF8(text string) string { return text }

// BenchmarkMemory reports all that reading 200 MB allocates, garbage included, over the file's size.
// The peak cannot be higher.
func BenchmarkMemory(b *testing.B) {
	for _, c := range []struct {
		name    string
		objects int
		encode  func(string) string
		open    func(*os.File) io.Reader
	}{
		{"file", 375_000, asUTF8, func(f *os.File) io.Reader { return f }},
		{"pipe", 375_000, asUTF8, func(f *os.File) io.Reader { return io.MultiReader(f) }},
		{"utf-16", 187_500, func(text string) string { return inUTF16(text, binary.LittleEndian) }, func(f *os.File) io.Reader { return f }},
	} {
		b.Run(c.name, func(b *testing.B) {
			file, err := os.Create(filepath.Join(b.TempDir(), "state"))
			if err != nil {
				b.Fatal(err)
			}
			defer file.Close() //nolint:errcheck // Scratch.
			out := bufio.NewWriter(file)
			generate(out, c.objects, c.encode)
			flushed := out.Flush()
			size, err := file.Seek(0, io.SeekCurrent)
			if err = errors.Join(flushed, err); err != nil {
				b.Fatal(err)
			}
			b.SetBytes(size)
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			for b.Loop() {
				if _, err := file.Seek(0, io.SeekStart); err != nil {
					b.Fatal(err)
				}
				s, err := Read("state", c.open(file))
				if err != nil {
					b.Fatal(err)
				}
				s.Resources[0].Objects[0].Attributes()
			}
			runtime.ReadMemStats(&after)
			b.ReportMetric(float64(size)/1e6, "file-MB")
			b.ReportMetric(float64(after.TotalAlloc-before.TotalAlloc)/float64(b.N)/float64(size), "memory/file")
		})
	}
}

// BenchmarkDecode decodes all attributes of 30,000 objects, beside encoding/json making plain maps.
func BenchmarkDecode(b *testing.B) {
	var text strings.Builder
	generate(&text, 30_000, asUTF8)
	b.Run("tfmod", func(b *testing.B) {
		for b.Loop() {
			for _, r := range mustParse(b, text.String()).Resources {
				for _, o := range r.Objects {
					o.Attributes()
				}
			}
		}
	})
	b.Run("encoding-json", func(b *testing.B) {
		for b.Loop() {
			if err := json.Unmarshal([]byte(strings.TrimPrefix(text.String(), utf8BOM)), new(map[string]any)); err != nil {
				b.Fatal(err)
			}
		}
	})
}
