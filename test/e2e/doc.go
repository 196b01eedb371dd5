// Package e2e tests the built manager and plugin on real API servers. The
// manager runs as its ServiceAccount, with exactly the roles of config/.
package e2e
