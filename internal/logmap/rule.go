package logmap

import (
	"regexp"
	"slices"

	"github.com/fencesim/fencesim/internal/histfile"
	"github.com/fencesim/fencesim/internal/yamltree"
)

// rule makes an event of the lines that meet all its conditions.
type rule struct {
	pos        yamltree.Pos
	conditions []condition
	templates  []*template
	used       bool
}

// condition requires that a field is one of some texts, or has a match of a pattern.
type condition struct {
	field   *field
	oneOf   []string
	pattern *regexp.Regexp
}

func (m *Mapping) parseCommon(n *yamltree.Node) error {
	if n.Kind != yamltree.Map {
		return yamltree.Errorf(n.Pos, `"fields" gives the keys of every event, such as at: $time`)
	}
	for _, pair := range n.Pairs {
		t, err := m.parseTemplate(pair, histfile.Keys)
		if err != nil {
			return err
		}
		m.common = append(m.common, t)
	}
	return nil
}

func (m *Mapping) parseRules(n *yamltree.Node) error {
	if n.Kind != yamltree.List || len(n.Items) == 0 {
		return yamltree.Errorf(n.Pos, `"events" is a list of rules, such as - {when: {msg: lock acquired}, event: granted}`)
	}
	for _, item := range n.Items {
		r, err := m.parseRule(item)
		if err != nil {
			return err
		}
		m.rules = append(m.rules, r)
	}
	return nil
}

var ruleKeys = append([]string{"when", "match"}, histfile.Keys...)

func (m *Mapping) parseRule(n *yamltree.Node) (*rule, error) {
	if n.Kind != yamltree.Map {
		return nil, yamltree.Errorf(n.Pos, "a rule has keys, such as {when: {msg: lock acquired}, event: granted}")
	}
	r := &rule{pos: n.Pos}
	for _, pair := range n.Pairs {
		err := m.parseRuleKey(r, pair)
		if err != nil {
			return nil, err
		}
	}
	for _, t := range m.common {
		if n.Find(t.key) == nil {
			r.templates = append(r.templates, t)
		}
	}
	for _, key := range []string{"event", "at"} {
		if !slices.ContainsFunc(r.templates, func(t *template) bool { return t.key == key && len(t.parts) > 0 }) {
			return nil, yamltree.Errorf(n.Pos, `the rule has no %q; give it here, or for every rule under "fields"`, key)
		}
	}
	return r, nil
}

func (m *Mapping) parseRuleKey(r *rule, pair yamltree.Pair) error {
	if pair.Key != "when" && pair.Key != "match" {
		t, err := m.parseTemplate(pair, ruleKeys)
		r.templates = append(r.templates, t)
		return err
	}
	if pair.Value.Kind != yamltree.Map {
		return yamltree.Errorf(pair.Pos, "%q names fields of the log, such as %[1]s: {msg: lock acquired}", pair.Key)
	}
	for _, test := range pair.Value.Pairs {
		c := condition{field: m.fields.named(test.Key)}
		var err error
		if pair.Key == "when" {
			c.oneOf, err = texts(test.Value)
		} else {
			c.pattern, err = parsePattern(test.Value)
		}
		if err != nil {
			return err
		}
		r.conditions = append(r.conditions, c)
	}
	return nil
}

func parsePattern(n *yamltree.Node) (*regexp.Regexp, error) {
	if n.Kind != yamltree.Scalar {
		return nil, yamltree.Errorf(n.Pos, "give a regular expression here, in single quotes")
	}
	pattern, err := regexp.Compile(n.Text)
	if err != nil {
		return nil, yamltree.Errorf(n.Pos, "%v", err)
	}
	return pattern, nil
}

func (c condition) met() bool {
	if c.pattern != nil {
		return c.field.present && c.pattern.MatchString(c.field.text)
	}
	return slices.Contains(c.oneOf, c.field.text)
}

// applies reports whether the line that was last scanned meets every condition.
func (r *rule) applies() (bool, error) {
	for _, c := range r.conditions {
		if c.field.conflicting {
			return false, c.field.conflict()
		}
		if !c.met() {
			return false, nil
		}
	}
	return true, nil
}

// capture makes a field of each named group in the rule's patterns.
func (r *rule) capture(all *fields) {
	captured := map[string]string{}
	for _, c := range r.conditions {
		if c.pattern == nil {
			continue
		}
		groups := c.pattern.FindStringSubmatch(c.field.text)
		for i, name := range c.pattern.SubexpNames() {
			if name != "" && groups[i] != "" {
				captured[name] = groups[i]
			}
		}
	}
	for name, group := range captured {
		all.replace(name, group)
	}
}
