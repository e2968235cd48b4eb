package funcs

import (
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"go.yaml.in/yaml/v3"
)

func forecastCSV(text string) error {
	return size{elements: float64(strings.Count(text, ",") + strings.Count(text, "\n"))}.check()
}

// forecastJSON scans without recursion, because the decoder recurses without a limit.
func forecastJSON(text string) error {
	var total size
	depth, quoted := 0, false
	for i := 0; i < len(text); i++ {
		// The decoder copies each value once for every level above it.
		const usualDepth = 4
		total.bytes += float64(depth) / usualDepth
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case quoted && c == '\\':
			i++
		case quoted:
		case c == '[' || c == '{':
			total.elements++
			if depth++; depth > maxDepth {
				return errDepth
			}
		case c == ']' || c == '}':
			depth = max(0, depth-1)
		case c == ',':
			total.elements++
		case '0' <= c && c <= '9':
			number := text[i : len(text)-len(strings.TrimLeft(text[i:], "0123456789.eE+-"))]
			total.hugeNumber = total.hugeNumber || isHugeNumber(number)
			i += len(number) - 1
		}
	}
	return total.check()
}

var numeral = regexp.MustCompile(`^[-+]?[0-9._]+([eE][-+]?[0-9]+)?$`)

func isHugeNumber(text string) bool {
	const surelySmall = 100
	if len(text) < surelySmall && !strings.ContainsAny(text, "eE") || !numeral.MatchString(text) {
		return false
	}
	if len(text) > maxExponent {
		return true
	}
	number, err := cty.ParseNumberVal(text)
	return err == nil && surface(number).hugeNumber
}

// forecastYAML reads the document first with a parser that limits nesting and does not expand
// aliases. The one that the engines use does neither.
func forecastYAML(text string) error {
	entries := countYAMLIndicators(text)
	if entries > maxElements {
		return errElements
	}
	var document yaml.Node
	if err := yaml.Unmarshal([]byte(text), &document); err == nil {
		whole := yamlSizes{}.of(&document)
		if whole.height > maxDepth {
			return errDepth
		}
		return whole.check()
	}
	// The two parsers might disagree, so the verdict is left to the real one where that is harmless.
	mayAlias := strings.Contains(text, "&") && strings.Contains(text, "*")
	if entries <= maxDepth && !mayAlias {
		return nil
	}
	return limitError("the YAML is nested too deeply, or is malformed and so cannot be measured")
}

// countYAMLIndicators bounds the number of entries, and so the depth too.
func countYAMLIndicators(text string) (count int) {
	for i := range len(text) {
		switch text[i] {
		case '[', '{', ',':
			count++
		case '-', '?', ':':
			if i+1 == len(text) || text[i+1] <= ' ' || text[i+1] > '~' {
				count++
			}
		}
	}
	return count
}

type yamlSize struct {
	size
	height int
}

// yamlSizes remembers the expanded size of each anchor.
type yamlSizes map[*yaml.Node]yamlSize

func (anchors yamlSizes) of(node *yaml.Node) yamlSize {
	if node.Kind == yaml.AliasNode {
		return anchors[node.Alias]
	}
	total := yamlSize{size: size{bytes: float64(len(node.Value)), elements: float64(len(node.Content))}}
	if node.Kind == yaml.MappingNode {
		total.elements /= 2
	}
	total.hugeNumber = node.ShortTag() != "!!str" && isHugeNumber(node.Value)
	for _, child := range node.Content {
		part := anchors.of(child)
		total.add(part.size, 1)
		total.height = max(total.height, part.height+1)
	}
	if node.Anchor != "" {
		anchors[node] = total
	}
	return total
}
