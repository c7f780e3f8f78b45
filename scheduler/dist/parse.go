package dist

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/fencesim/fencesim/internal/timetext"
)

const forms = "4s, uniform(1s, 5s), exponential(10s), lognormal(4s, 1) or file(PATH)"

// Parse reads one of 4s, uniform(1s, 5s), exponential(10s), lognormal(4s, 1) and file(PATH).
// For the last it calls load with what stands between the parentheses. A nil load refuses files.
func Parse(expr string, load func(source string) ([]time.Duration, error)) (Dist, error) {
	expr = strings.TrimSpace(expr)
	name, rest, isCall := strings.Cut(expr, "(")
	if !isCall {
		d, err := timetext.ParseDuration(expr)
		if err != nil && !strings.ContainsAny(expr, "0123456789") {
			return Dist{}, fmt.Errorf("%q is not a duration or a distribution; write %s", expr, forms)
		}
		return Constant(d), err
	}
	inner, closed := strings.CutSuffix(rest, ")")
	if !closed {
		return Dist{}, fmt.Errorf("%q does not end with a closing parenthesis; write %s", expr, forms)
	}
	name = strings.ToLower(strings.TrimSpace(name))
	inner = strings.TrimSpace(inner)
	if name == "file" {
		return parseFile(inner, load)
	}
	d, err := parseCall(name, strings.Split(inner, ","))
	if err != nil {
		return Dist{}, fmt.Errorf("%q: %w", expr, err)
	}
	return d, nil
}

func parseFile(source string, load func(string) ([]time.Duration, error)) (Dist, error) {
	if source == "" {
		return Dist{}, errors.New("file() needs a path, as in file(times.csv)")
	}
	if load == nil {
		return Dist{}, fmt.Errorf("file(%q): files cannot be read here; use uniform, exponential or lognormal", source)
	}
	samples, err := load(source)
	if err != nil {
		return Dist{}, err
	}
	if len(samples) == 0 {
		return Dist{}, fmt.Errorf("file(%q) holds no durations", source)
	}
	return Samples(source, samples), nil
}

func parseCall(name string, args []string) (Dist, error) {
	switch name {
	case "uniform":
		if len(args) != 2 {
			return Dist{}, errors.New("uniform takes the shortest and the longest time, as in uniform(1s, 5s)")
		}
		lo, err := timetext.ParseDuration(args[0])
		if err != nil {
			return Dist{}, err
		}
		hi, err := timetext.ParseDuration(args[1])
		if err == nil && hi < lo {
			err = errors.New("the shorter time comes first")
		}
		return Uniform(lo, hi), err
	case "exponential":
		if len(args) != 1 {
			return Dist{}, errors.New("exponential takes the mean, as in exponential(10s)")
		}
		mean, err := timetext.ParseDuration(args[0])
		return Exponential(mean), err
	case "lognormal":
		if len(args) != 2 {
			return Dist{}, errors.New("lognormal takes the median and sigma, as in lognormal(4s, 1)")
		}
		sigma, err := strconv.ParseFloat(strings.TrimSpace(args[1]), 64)
		if err != nil || !(sigma >= 0 && sigma <= maxSigma) {
			return Dist{}, fmt.Errorf("sigma must be a plain number from 0 to %d, as in lognormal(4s, 1)", maxSigma)
		}
		median, err := timetext.ParseDuration(args[0])
		return Lognormal(median, sigma), err
	}
	return Dist{}, fmt.Errorf("unknown distribution %q; write %s", name, forms)
}
