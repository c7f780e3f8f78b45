// Package browsertest opens the pages that simrun writes in a real Chromium and a real Firefox, and drives both by
// WebDriver BiDi. It is a module of its own, so that no user of fencesim depends on what it needs.
//
// "go test -screenshots DIR" also saves each page, light and dark, at laptop and phone width.
package browsertest
