package main

import (
	"fmt"
	"strconv"
	"strings"
)

// parseShare reads 0.1, 10% or 200ppm.
func parseShare(s string) (float64, error) {
	digits := strings.TrimSpace(s)
	exponent := ""
	for suffix, e := range map[string]string{"%": "e-2", "ppm": "e-6"} {
		before, found := strings.CutSuffix(strings.TrimSpace(s), suffix)
		if found {
			// Dividing would round twice, and 0.7% would differ from 0.007.
			digits = strings.TrimSpace(before)
			exponent = e
		}
	}
	share, err := strconv.ParseFloat(digits+exponent, 64)
	if err != nil {
		return 0, fmt.Errorf("%q is not a share, such as 0.001 or 0.1%%", s)
	}
	return share, nil
}

func parseRisk(s string) (float64, error) {
	risk, err := parseShare(s)
	if err == nil && !(risk > 0 && risk < 1) {
		err = fmt.Errorf(
			"%q is not a chance above 0 and below 1, such as 0.001 or 0.1%%; no number of samples can show a risk of 0",
			s,
		)
	}
	return risk, err
}

func parseFactor(s string) (float64, error) {
	factor, err := strconv.ParseFloat(strings.TrimSuffix(strings.TrimSpace(s), "x"), 64)
	if err != nil || !(factor > 0) {
		return 0, fmt.Errorf("%q is not a factor above 0, such as 2 or 1.5x", s)
	}
	return factor, nil
}
