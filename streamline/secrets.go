package streamline

import (
	"encoding/base64"
	"net/url"
	"slices"
	"strings"

	"github.com/streamsim/streamsim/internal/secret"
)

func (r *reader) keep(secrets ...string) {
	for _, text := range secrets {
		r.file.Masker.Add(text)
	}
	r.line.keep(secrets...)
}

// keep leaves out switches, so that AUTH_TOKEN_REQUIRED=true does not mask every true.
func (s *Streamline) keep(secrets ...string) {
	for _, text := range secrets {
		if !slices.Contains([]string{"", "true", "false", "yes", "off", "none", "null"}, strings.ToLower(text)) {
			s.Secrets = append(s.Secrets, text)
		}
	}
}

// secretsInPair returns the secrets in a header or an environment variable.
func secretsInPair(name, text string) []string {
	scheme, credential, _ := strings.Cut(strings.TrimSpace(text), " ")
	switch {
	case strings.EqualFold(scheme, "Basic"):
		decoded, _ := base64.StdEncoding.DecodeString(credential) // what is no base64 holds no password
		_, password, _ := strings.Cut(string(decoded), ":")
		return []string{credential, password}
	case strings.EqualFold(scheme, "Bearer"), strings.HasSuffix(strings.ToLower(name), "authorization") && credential != "":
		return []string{credential}
	case strings.EqualFold(name, "Cookie"):
		secrets := []string{text}
		for cookie := range strings.SplitSeq(text, ";") {
			if _, content, _ := strings.Cut(cookie, "="); len(content) >= 8 {
				secrets = append(secrets, content)
			}
		}
		return secrets
	case isCredential(name):
		return append(secretsInURL(text), text)
	default:
		return secretsInURL(text)
	}
}

// isCredential adds the names that are secret in a server's settings, though
// not in a tool's arguments.
func isCredential(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return r == '-' || r == '_' })
	return secret.LooksSecret(name) ||
		len(words) > 0 && slices.Contains([]string{"key", "auth", "authorization", "token", "sig", "signature", "pat", "pass"}, words[len(words)-1])
}

// secretsInLogin takes every field of a sign-in page for a secret, except those
// that say who signs in.
func secretsInLogin(name, text string) []string {
	says := func(word string) bool { return strings.Contains(strings.ToLower(name), word) }
	public := []string{"user", "login", "mail", "name", "account", "identifier", "tenant", "org", "store", "domain", "realm", "remember", "consent"}
	if !isCredential(name) && !says("pass") && !says("pw") && slices.ContainsFunc(public, says) {
		return nil
	}
	return []string{text}
}

func secretsInURL(text string) (secrets []string) {
	u, err := url.Parse(text)
	if err != nil || u.Host == "" {
		return nil
	}
	if password, set := u.User.Password(); set && password != "" {
		secrets = append(secrets, password)
	} else if u.User != nil && strings.HasPrefix(u.Scheme, "http") {
		secrets = append(secrets, u.User.Username())
	}
	for name, values := range u.Query() {
		if isCredential(name) {
			secrets = append(secrets, values...)
		}
	}
	return secrets
}

// secretsInCommand finds --token X, --token=X, KEY=X, "Authorization: X" and URLs.
func secretsInCommand(command []string) (secrets []string) {
	for i, arg := range command {
		secrets = append(secrets, secretsInURL(arg)...)
		if at := strings.IndexAny(arg, "=:"); at > 0 {
			secrets = append(secrets, secretsInPair(arg[:at], strings.TrimSpace(arg[at+1:]))...)
		} else if strings.HasPrefix(arg, "-") && i+1 < len(command) && !strings.HasPrefix(command[i+1], "-") {
			secrets = append(secrets, secretsInPair(arg, command[i+1])...)
		}
	}
	return secrets
}
