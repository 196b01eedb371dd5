package text_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/opreqstatus/opreq-status/internal/text"
)

func TestMaskHidesSecrets(t *testing.T) {
	for _, message := range []string{
		"proxyconnect http://user:SECRET@proxy:3128: refused",
		`Get "https://user:SECRET@host/v2/": 401, see admin@example.com`,
		"redis://:SECRET@cache:6379",
		"docker://user:SECRET@mirror:5000/app@sha256:0a",
		"http://a:80/x,http://user:SECRET@b",
		"https://SECRET@git.example.com/repo",
		"https://host/blob?token=SECRET&scope=pull",
		"https://host/blob?X-Amz-Credential=SECRET&X-Amz-Signature=SECRET",
		"https://host/login?user=me&client_secret=SECRET&api_key=SECRET",
		"host=db PASSWORD=SECRET sslmode=require",
		"Authorization: Bearer SECRET",
	} {
		masked := text.Mask(strings.ReplaceAll(message, "SECRET", "s3cr3t-0123456789abc"))
		assert.Equal(t, strings.ReplaceAll(message, "SECRET", "xxxxx"), masked)
		assert.Equal(t, masked, text.Mask(masked))
	}
	assert.Equal(t, "postgres://app:xxxxx@db/x", text.Mask("postgres://app:p@ss/w:rd#1@db/x"))
}

func TestMaskLeavesOtherTextAlone(t *testing.T) {
	for _, message := range []string{
		"docker://mirror:5000/team/app:v1@sha256:0a1b",
		"docker://app:v1@sha256:0a1b",
		"ssh://git@example.com/repo",
		"https://host:8443/users/me@example.com",
		"@existing/ns//a.v1 and catalog/ns/stable/a.v2 originate from package a",
		`User "oidc:me@example.com" cannot list, secret=pull-secret, taint key=value:NoSchedule`,
	} {
		assert.Equal(t, message, text.Mask(message))
	}
}
