package text_test

import (
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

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
		"https://me@example.com:SECRET@host/sdk",
		"Authorization: Bearer SECRET",
		"Proxy-Authorization: ZenApiKey SECRET refused",
		`Authorization: Digest SECRET`,
		`map[Accept:[*/*] Authorization:[Negotiate SECRET]]`,
		"app:SECRET@tcp(db:3306)/shop",
		"jdbc:oracle:thin:scott/SECRET@db:1521/XE",
		"DATABASE=BLUDB;UID=db2inst1;PWD=SECRET;",
		"db2 connect to bludb user db2inst1 using SECRET",
		"sqlplus -s scott/SECRET@xe",
		"mysql -u root -pSECRET -h db",
		"mongodump -u backup -p SECRET",
		"redis-cli -a SECRET ping",
		"sqlcmd -S db -U sa -P SECRET",
		"curl -u admin:SECRET https://host",
		"echo SECRET | podman login --password-stdin",
		"ALTER USER app IDENTIFIED BY 'SECRET'",
		"CREATE ROLE app PASSWORD 'SECRET'",
		`spec.password: Invalid value: "SECRET": too short`,
		`[{"value":"SECRET","name":"DB_PASSWORD"}]`,
	} {
		masked := text.Mask(strings.ReplaceAll(message, "SECRET", "s3cr3t-0123456789abc"))
		assert.Equal(t, strings.ReplaceAll(message, "SECRET", "xxxxx"), masked)
		assert.Equal(t, masked, text.Mask(masked))
	}
	assert.Equal(t, "the password for admin is xxxxx", text.Mask("the password for admin is hunter2"))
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

// pairs are how programs print a name and its value.
var pairs = []string{
	`%s=%s`, `%s = %s`, `%s: %s`, "user: app\n%s: %s\nhost: db", `%s="%s"`, `{"%s":"%s","port":1}`, `{'%s': '%s'}`,
	`{"%s"=>"%s"}`, `{Host:db %s:%s Port:1}`, `map[%s:%s user:app]`, `map[%s:[%s]]`, `Config{%s:"%s", Port:1}`,
	`{"name":"%s","value":"%s"}`, "- name: %s\n  value: %s", `EnvVar{Name:%s,Value:%s,ValueFrom:nil,}`,
	`tool --%s %s --verbose`, `tool --%s=%s`, `["tool" "--%s" "%s"]`, `['tool', '--%s', '%s']`, `<%s>%s</%[1]s>`,
}

func TestMaskHidesEachNameInEachForm(t *testing.T) {
	names := []string{
		"password", "Passwd", "DB_PASS", "dbPass", "ssl.keystore.password", "PGPASSWORD", "access_token", "APIKey",
		"api-key", "clientSecret", "IBM_ENTITLEMENT_KEY", "AccountKey", "AWS_SECRET_ACCESS_KEY", "bindPW",
	}
	secrets := []string{"marigold", "Tr0ub4dor", "p@ss#w0rd!", "c2VjcmV0LXZhbHVl+/Q=", "blue-green-7"}
	encodings := map[string]func(string) string{
		"plain":   func(s string) string { return s },
		"in %q":   strconv.Quote,
		"twice":   func(s string) string { return strconv.Quote(strconv.Quote(s)) },
		"encoded": func(s string) string { return "GET /?q=" + strings.ReplaceAll(url.QueryEscape(s), "+", "%20") },
	}
	for _, pair := range pairs {
		for _, name := range names {
			for _, secret := range secrets {
				for how, encode := range encodings {
					message := "refused " + encode("settings: "+fmt.Sprintf(pair, name, secret)) + "\nthe cause"
					masked := text.Mask(message)
					for _, part := range []string{secret[:4], secret[len(secret)-3:]} {
						require.NotContains(t, masked, part, "%s: %s", how, message)
					}
					require.Contains(t, masked, name, message)
					require.Contains(t, masked, "the cause", message)
					require.Equal(t, masked, text.Mask(masked))
				}
			}
		}
	}
}

func TestMaskHidesThePullSecretOfAnyLogin(t *testing.T) {
	for _, login := range []string{"a:bcdefg", "user:pass", "cp:an-entitlement-key-0123456789"} {
		auth := base64.StdEncoding.EncodeToString([]byte(login + "-more"))
		config := `{"auths":{"registry.example.com":{"auth":"%s"}}}`
		assert.Equal(t, fmt.Sprintf(config, "xxxxx"), text.Mask(fmt.Sprintf(config, auth)))
	}
}

func TestMaskKeepsTheCause(t *testing.T) {
	for _, name := range []string{"password", "API_KEY", "token", "client_secret", "ibm-entitlement-key", "auth"} {
		for _, sentence := range []string{
			"%s is required", "%s is not set", "%s was rejected", "the --%s flag is missing", "invalid %s",
			"cannot read %s: permission denied", "cannot get %s: unexpected status: 403 Forbidden",
			"cannot get %s: 401 Unauthorized", "cannot get %s: EOF", "cannot get %s: x509: unknown authority",
			`cannot get %s: Post "https://host/oauth": timeout`, `secret "%s" not found`, `secrets "%s": forbidden`,
			"open /run/secrets/%s: no such file or directory", "%s: /etc/app/file", "%s=<nil>", `%s=""`, "%s=******",
			`{"%s":null}`, "%s: true", "%s_file=/etc/app/file", "%sName: db-login", "registry.example.com/%s:v1.2",
		} {
			message := fmt.Sprintf(sentence, name)
			assert.Equal(t, message, text.Mask(message))
		}
	}
}

func TestMaskHidesTheBodyOfAKeyAndNothingAfterIt(t *testing.T) {
	const header, footer = "-----BEGIN EC PRIVATE KEY-----", "-----END EC PRIVATE KEY-----"
	random := rand.NewChaCha8([32]byte{})
	for range 200 {
		key := make([]byte, 121)
		_, _ = random.Read(key)
		whole := string(pem.EncodeToMemory(&pem.Block{Type: "EC PRIVATE KEY", Bytes: key}))
		lines := strings.Split(whole, "\n")
		cutOff := strings.Join(lines[:3], "\n") + "\n"
		for _, printed := range []string{whole, strconv.Quote(whole), cutOff, strings.TrimPrefix(whole, header)} {
			masked := text.Mask(printed + " the cause")
			for _, line := range lines[1:4] {
				require.NotContains(t, masked, line[2:12], printed)
			}
			require.Contains(t, masked, "the cause")
		}
	}
	mention := "expected " + header + " in /etc/tls/tls.key\nERROR: permission denied\nexpected " + footer
	assert.Equal(t, mention, text.Mask(mention))
}

// The time must grow with the length of a text, and not with its square, because tenants write such text.
func BenchmarkMask(b *testing.B) {
	for _, unit := range []string{
		"key=", "key=${", "token:", "authorization:", `token="`, "password is ", "mysql -",
		"://a:1/@", "://a:1/", "%41",
	} {
		cost := func(size int) float64 {
			started := time.Now()
			text.Mask(strings.Repeat(unit, size/len(unit)))
			return float64(time.Since(started))
		}
		b.Run(unit, func(b *testing.B) {
			var short, long float64
			for b.Loop() {
				short += cost(20 << 10)
				long += cost(200 << 10)
			}
			b.ReportMetric(long/short, "x-for-ten-times-the-text")
			assert.Less(b, long/short, 30.0)
		})
	}
}
