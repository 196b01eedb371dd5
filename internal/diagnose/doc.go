// Package diagnose finds the root cause of a stuck install. It has no client,
// clock or I/O, and works in two steps. Chains of checks turn objects into a
// finding, which holds no notion of now and so is shared by all the requests of
// a Subscription. Then patience turns each finding into a row.
package diagnose
