package process

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// key is the same for the processes that are started in one way, with these modules loaded ahead.
func (s *Spec) key(modules []string) string {
	return strings.Join(slices.Concat([]string{s.Dir}, s.Args, []string{""}, s.Env, modules), "\x00")
}

// preloadWhatItCan starts a shim again and again, each time without the packages that it has turned down, and returns
// the modules that it accepted. start returns the shim's answer to a message of preload.
func preloadWhatItCan(modules []string, start func(modules []string) (string, error), stop func()) ([]string, error) {
	for {
		answer, err := start(modules)
		if answer == "ready" && err == nil {
			return modules, nil
		}
		stop()
		verb, argument, _ := strings.Cut(answer, " ")
		fewer := withoutPackagesOf(modules, strings.Fields(argument))
		switch {
		case err != nil:
			return nil, err
		case verb == "unsupported":
			return nil, errors.New("it " + argument)
		case verb != "without" || len(fewer) == len(modules):
			return nil, fmt.Errorf("asked to load its libraries, its shim said %.80q", answer)
		}
		modules = fewer
	}
}

func withoutPackagesOf(modules, unwanted []string) []string {
	packageOf := func(module string) string { return strings.Split(module, ".")[0] }
	return slices.DeleteFunc(slices.Clone(modules), func(module string) bool {
		return slices.ContainsFunc(unwanted, func(other string) bool { return packageOf(other) == packageOf(module) })
	})
}
