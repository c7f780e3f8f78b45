package scenarios

import (
	"encoding/json"
	"slices"
)

// Schema returns the JSON Schema (draft 7) of scenario files, for editors. It
// knows the keys and their types. Only loading a file finds contradictions.
func Schema() []byte {
	root := *document.schema
	root.Draft = "http://json-schema.org/draft-07/schema#"
	root.Title = "fencesim scenario"
	root.Type = types{"object"}
	root.Required = []string{"version"}
	data, err := json.MarshalIndent(&root, "", "  ")
	if err != nil {
		panic(err) // it holds only strings, numbers and lists
	}
	return append(data, '\n')
}

// schema is the part of JSON Schema that scenario files need.
type schema struct {
	Draft                string     `json:"$schema,omitempty"`
	Title                string     `json:"title,omitempty"`
	Description          string     `json:"description,omitempty"`
	Type                 types      `json:"type,omitempty"`
	Enum                 []string   `json:"enum,omitempty"`
	Minimum              *int       `json:"minimum,omitempty"`
	Maximum              *int       `json:"maximum,omitempty"`
	Items                *schema    `json:"items,omitempty"`
	AnyOf                []*schema  `json:"anyOf,omitempty"`
	Required             []string   `json:"required,omitempty"`
	MinProperties        int        `json:"minProperties,omitempty"`
	MaxProperties        int        `json:"maxProperties,omitempty"`
	PropertyNames        *schema    `json:"propertyNames,omitempty"`
	PatternProperties    properties `json:"patternProperties,omitempty"`
	Properties           properties `json:"properties,omitempty"`
	AdditionalProperties *bool      `json:"additionalProperties,omitempty"`

	// word names the type in the manual, and brief leaves the keys inside it out.
	word  string
	brief bool
}

type types []string

func (t types) MarshalJSON() ([]byte, error) {
	if len(t) == 1 {
		return json.Marshal(t[0])
	}
	return json.Marshal([]string(t))
}

type property struct {
	name   string
	schema *schema
}

// properties is a JSON object that keeps its order.
type properties []property

func (ps properties) MarshalJSON() ([]byte, error) {
	out := []byte{'{'}
	for i, p := range ps {
		value, err := json.Marshal(p.schema)
		if err != nil {
			return nil, err
		}
		if i > 0 {
			out = append(out, ',')
		}
		out = append(append(out, `"`+p.name+`":`...), value...)
	}
	return append(out, '}'), nil
}

// keys lists the keys that a value, or an entry of it, may have.
func (s *schema) keys() properties {
	if s.brief {
		return nil
	}
	for _, inner := range append(slices.Clone(s.AnyOf), s.Items) {
		if inner != nil && len(inner.keys()) > 0 {
			return inner.keys()
		}
	}
	if len(s.Properties) == 0 && len(s.PatternProperties) == 1 {
		return s.PatternProperties[0].schema.keys()
	}
	return s.Properties
}

// homesOf says where in a file a key may stand.
func homesOf(name string) (homes []string) {
	for _, top := range topKeys {
		if top.name == name {
			return []string{"at the top level"}
		}
		if slices.ContainsFunc(top.schema.keys(), func(p property) bool { return p.name == name }) {
			homes = append(homes, "under "+top.name)
		}
	}
	return homes
}

// topKeys is set by init, since the errors of the table's own codecs refer to it.
var topKeys properties

func init() { topKeys = document.schema.Properties }
