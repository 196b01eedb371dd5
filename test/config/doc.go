// Package config tests what config/ ships: roles, alerts and GitOps checks.
package config
