package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/fencesim/fencesim/internal/atomicfile"
	"github.com/fencesim/fencesim/internal/text"
	"github.com/fencesim/fencesim/scenarios"
	"github.com/fencesim/fencesim/sim/sizing"
)

// savedByLease starts each file that --out writes, so that a later run replaces only its own.
const savedByLease = "# Written by simrun lease, so that its seeds can be replayed.\n"

// saveHarm writes the scenarios that were simulated, and notes in h where they are.
func saveHarm(dir string, h *sizing.Harm) error {
	save := func(name string, body []byte) (string, error) {
		path := filepath.Join(dir, name)
		if old, err := os.ReadFile(path); err == nil && !bytes.HasPrefix(old, []byte(savedByLease)) {
			return "", fmt.Errorf("%s is there already, and simrun did not write it; name another folder with --out", path)
		}
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return "", err
		}
		return path, atomicfile.Write(path, append([]byte(savedByLease), body...))
	}
	if h.Samples != nil {
		var list []byte
		for _, d := range h.Samples {
			list = append(append(list, text.Duration(d)...), '\n')
		}
		if _, err := save(sizing.SamplesFile, list); err != nil {
			return err
		}
	}
	for i := range h.Designs {
		d := &h.Designs[i]
		body, err := scenarios.Marshal(d.Spec)
		if err != nil {
			return err
		}
		d.Scenario, err = save("lease-"+strings.ReplaceAll(d.Name, " ", "-")+".yaml", body)
		if err != nil {
			return err
		}
	}
	return nil
}
