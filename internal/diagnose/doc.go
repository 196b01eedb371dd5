// Package diagnose turns the findings of package checks, the time and the earlier report
// into a new report: rows with their patience and since, and the eight conditions.
// It does no I/O, and the caller passes the time in.
package diagnose
