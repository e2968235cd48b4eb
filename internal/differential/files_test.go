package differential

import (
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2/hclwrite"
	ctyjson "github.com/zclconf/go-cty/cty/json"
)

var leadName = regexp.MustCompile(`@host\b`)

// code is the files that do not depend on the data: as they were last applied, or as they are today.
func (s *scenario) code(applied bool) map[string]string {
	body := s.body.String()
	if s.renamed && applied {
		body = leadName.ReplaceAllString(body, "@former")
	} else if s.renamed {
		body += "moved {\nfrom = terraform_data.@former\nto = " + lead + "\n}\n"
	}
	texts := map[string]string{"@main.tf": s.root.String() + body}
	if s.inModule {
		texts = map[string]string{"@main.tf": s.root.String(), "@child/main.tf": body}
	}
	if s.downstream != "" {
		texts["@downstream/main.tf"] = s.downstream
	}
	files := map[string]string{}
	for name, text := range texts {
		if text = formatted(s.prefixed(text)); s.crlf {
			text = strings.ReplaceAll(text, "\n", "\r\n")
		}
		files[s.prefixed(name)] = text
	}
	return files
}

// values is the files that hold the data.
func (s *scenario) values(d data) (map[string]string, error) {
	files := map[string]string{}
	for _, in := range s.inputs {
		value := in.valueIn(d)
		assignment := in.name + " = " + string(hclwrite.TokensForValue(value).Bytes()) + "\n"
		switch in.storage {
		case "file":
			text, err := ctyjson.SimpleJSONValue{Value: value}.MarshalJSON()
			if value.IsNull() {
				text = []byte("null")
			} else if err != nil {
				return nil, err
			}
			files[in.name+".json"] = string(text) + "\n"
		case "literal":
			files[in.name+".tf"] = formatted("locals {\n" + assignment + "}")
		default:
			name := s.prefixed("@.auto.tfvars")
			files[name] = formatted(files[name] + assignment)
		}
	}
	return files, nil
}

func formatted(text string) string {
	return string(hclwrite.Format([]byte(strings.TrimSpace(text) + "\n")))
}

func filesOf(scenarios ...*scenario) map[string]string {
	files := map[string]string{}
	for _, s := range scenarios {
		for name, text := range s.code(false) {
			files[name] = text
			for shared, module := range map[string]string{"unit": unitModule, "relay": relayModule} {
				if strings.Contains(text, "./"+shared) {
					files[shared+"/main.tf"] = formatted(module)
				}
			}
		}
	}
	return files
}
