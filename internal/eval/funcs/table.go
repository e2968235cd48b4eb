// Package funcs has the built-in functions of Terraform and OpenTofu.
//
// Arguments must be wholly known. The result is too, except that of a template which calls a
// function that is not in the table. Where only one engine accepts a call, it succeeds.
//
// cty walks every argument of a call in search of marks, so even element and length take time
// that grows with the collection.
package funcs

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"encoding/hex"
	"maps"
	"strings"
	"sync"

	"github.com/hashicorp/go-cty-funcs/collection"
	"github.com/hashicorp/go-cty-funcs/crypto"
	"github.com/hashicorp/go-cty-funcs/encoding"
	"github.com/hashicorp/go-cty-funcs/filesystem"
	"github.com/hashicorp/go-cty-funcs/uuid"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// Table holds the functions for one root module. It is safe for concurrent use.
type Table struct {
	dir    directory
	rooted func() map[string]function.Function
}

// New returns the functions whose relative file paths resolve against rootDir, which is absolute.
func New(rootDir string) *Table {
	t := &Table{dir: directory(rootDir)}
	t.rooted = sync.OnceValue(t.rootedFunctions)
	return t
}

// Lookup finds a function by its name, with or without "core::". It returns false for what is
// impure or needs a provider, and for try, can and convert, whose arguments are not values.
func (t *Table) Lookup(name string) (function.Function, bool) {
	name = strings.TrimPrefix(name, "core::")
	if f, ok := pure[name]; ok {
		return f, true
	}
	f, ok := t.rooted()[name]
	return f, ok
}

func (t *Table) rootedFunctions() map[string]function.Function {
	dir, toBase64 := t.dir, base64.StdEncoding.EncodeToString
	return map[string]function.Function{
		"abspath":          stringFunc(dir.absolute),
		"file":             dir.fileFunc(utf8Text),
		"filebase64":       dir.fileFunc(func(data []byte) (string, error) { return toBase64(data), nil }),
		"filebase64sha256": dir.fileFunc(digest(sha256.New, toBase64)),
		"filebase64sha512": dir.fileFunc(digest(sha512.New, toBase64)),
		"fileexists":       define(cty.Bool, dir.fileExists, cty.String),
		"filemd5":          dir.fileFunc(digest(md5.New, hex.EncodeToString)),
		"fileset":          define(cty.Set(cty.String), dir.fileSet, cty.String, cty.String),
		"filesha1":         dir.fileFunc(digest(sha1.New, hex.EncodeToString)),
		"filesha256":       dir.fileFunc(digest(sha256.New, hex.EncodeToString)),
		"filesha512":       dir.fileFunc(digest(sha512.New, hex.EncodeToString)),
		"templatefile":     t.templateFunc(dir.readText),
		"templatestring":   t.templateFunc(inline),
	}
}

var pure = func() map[string]function.Function {
	functions := maps.Clone(own)
	for name, f := range library {
		functions[name] = adopt(f, forecasts[name])
	}
	return functions
}()

// own has what the libraries lack, or do otherwise than the engines, or too slowly.
var own = map[string]function.Function{
	"alltrue":          define(cty.Bool, allTrue, cty.List(cty.Bool)),
	"anytrue":          define(cty.Bool, anyTrue, cty.List(cty.Bool)),
	"base64decode":     stringFunc(base64Decode),
	"base64gunzip":     stringFunc(base64Gunzip),
	"base64gzip":       stringFunc(base64Gzip),
	"base64sha256":     base64HashFunc(sha256.New),
	"base64sha512":     base64HashFunc(sha512.New),
	"cidrcontains":     define(cty.Bool, cidrContains, cty.String, cty.String),
	"cidrhost":         define(cty.String, cidrHost, cty.String, cty.Number),
	"cidrnetmask":      stringFunc(cidrNetmask),
	"cidrsubnet":       define(cty.String, cidrSubnet, cty.String, cty.Number, cty.Number),
	"cidrsubnets":      cidrSubnetsFunc,
	"contains":         containsFunc,
	"distinct":         define(anyList, distinct, anyList),
	"element":          elementFunc,
	"endswith":         predicateFunc(strings.HasSuffix),
	"ephemeralasnull":  markFunc(ephemeralAsNull),
	"index":            define(cty.Number, index, anyType, anyType),
	"issensitive":      markFunc(isSensitive),
	"length":           lengthFunc,
	"lookup":           lookupFunc,
	"matchkeys":        define(anyList, matchKeys, anyList, anyList, anyList),
	"nonsensitive":     markFunc(nonSensitive),
	"one":              define(anyType, one, anyType),
	"pathexpand":       stringFunc(expandHome),
	"replace":          define(cty.String, replace, cty.String, cty.String, cty.String),
	"rsadecrypt":       define(cty.String, rsaDecrypt, cty.String, cty.String),
	"sensitive":        markFunc(sensitive),
	"signum":           define(cty.Number, signum, cty.Number),
	"startswith":       predicateFunc(strings.HasPrefix),
	"strcontains":      predicateFunc(strings.Contains),
	"sum":              define(cty.Number, sum, anyType),
	"textdecodebase64": define(cty.String, textDecodeBase64, cty.String, cty.String),
	"textencodebase64": define(cty.String, textEncodeBase64, cty.String, cty.String),
	"timecmp":          define(cty.Number, timeCmp, cty.String, cty.String),
	"tobool":           conversionFunc(cty.Bool),
	"tolist":           conversionFunc(anyList),
	"tomap":            conversionFunc(cty.Map(anyType)),
	"tonumber":         conversionFunc(cty.Number),
	"toset":            conversionFunc(cty.Set(anyType)),
	"tostring":         conversionFunc(cty.String),
	"transpose":        define(stringListMap, transpose, stringListMap),
	"urldecode":        stringFunc(urlDecode),
}

var library = map[string]function.Function{
	"abs":             stdlib.AbsoluteFunc,
	"base64encode":    encoding.Base64EncodeFunc,
	"basename":        filesystem.BasenameFunc,
	"ceil":            stdlib.CeilFunc,
	"chomp":           stdlib.ChompFunc,
	"chunklist":       stdlib.ChunklistFunc,
	"coalesce":        collection.CoalesceFunc,
	"coalescelist":    stdlib.CoalesceListFunc,
	"compact":         stdlib.CompactFunc,
	"concat":          stdlib.ConcatFunc,
	"csvdecode":       stdlib.CSVDecodeFunc,
	"dirname":         filesystem.DirnameFunc,
	"flatten":         stdlib.FlattenFunc,
	"floor":           stdlib.FloorFunc,
	"format":          stdlib.FormatFunc,
	"formatdate":      stdlib.FormatDateFunc,
	"formatlist":      stdlib.FormatListFunc,
	"indent":          stdlib.IndentFunc,
	"join":            stdlib.JoinFunc,
	"jsondecode":      stdlib.JSONDecodeFunc,
	"jsonencode":      stdlib.JSONEncodeFunc,
	"keys":            stdlib.KeysFunc,
	"log":             stdlib.LogFunc,
	"lower":           stdlib.LowerFunc,
	"max":             stdlib.MaxFunc,
	"md5":             crypto.Md5Func,
	"merge":           stdlib.MergeFunc,
	"min":             stdlib.MinFunc,
	"parseint":        stdlib.ParseIntFunc,
	"pow":             stdlib.PowFunc,
	"range":           stdlib.RangeFunc,
	"regex":           stdlib.RegexFunc,
	"regexall":        stdlib.RegexAllFunc,
	"reverse":         stdlib.ReverseListFunc,
	"setintersection": stdlib.SetIntersectionFunc,
	"setproduct":      stdlib.SetProductFunc,
	"setsubtract":     stdlib.SetSubtractFunc,
	"setunion":        stdlib.SetUnionFunc,
	"sha1":            crypto.Sha1Func,
	"sha256":          crypto.Sha256Func,
	"sha512":          crypto.Sha512Func,
	"slice":           stdlib.SliceFunc,
	"sort":            stdlib.SortFunc,
	"split":           stdlib.SplitFunc,
	"strrev":          stdlib.ReverseFunc,
	"substr":          stdlib.SubstrFunc,
	"timeadd":         stdlib.TimeAddFunc,
	"title":           stdlib.TitleFunc,
	"trim":            stdlib.TrimFunc,
	"trimprefix":      stdlib.TrimPrefixFunc,
	"trimspace":       stdlib.TrimSpaceFunc,
	"trimsuffix":      stdlib.TrimSuffixFunc,
	"upper":           stdlib.UpperFunc,
	"urlencode":       encoding.URLEncodeFunc,
	"uuidv5":          uuid.V5Func,
	"values":          stdlib.ValuesFunc,
	"yamldecode":      ctyyaml.YAMLDecodeFunc,
	"yamlencode":      ctyyaml.YAMLEncodeFunc,
	"zipmap":          stdlib.ZipmapFunc,
}
