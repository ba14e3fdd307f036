package signin

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"golang.org/x/oauth2"

	"github.com/streamsim/streamsim/runtime/state"
)

// defaultRedirect is fixed so that it can be registered ahead of time.
const defaultRedirect = "http://127.0.0.1:18976/callback"

const offlineAccess = "offline_access"

// agent takes the person through the authorization server's pages.
type agent interface {
	// visit goes from the authorization URL to the redirect URL, and returns its parameters.
	visit(ctx context.Context, address, state string) (url.Values, error)
}

// attempt is one sign-in, from the choice of client to the token.
type attempt struct {
	*Session
	authority *authority
	agent     agent
	redirect  string
	refused   bool // the login was turned down
}

func (s *Session) authorize(ctx context.Context, h http.Header, stepUp bool) (*grant, error) {
	c, err := s.challengeFor(ctx, h, stepUp)
	if err != nil {
		return nil, err
	}
	a, err := s.discover(ctx, c)
	if err != nil {
		return nil, err
	}
	t := &attempt{Session: s, authority: a, redirect: cmp.Or(s.cfg.RedirectURL, defaultRedirect)}
	needed, wanted := s.scopesFor(a, c, stepUp)
	if s.cfg.Browser && len(s.cfg.Login) == 0 {
		b, err := s.listen(t.redirect)
		if err != nil {
			return nil, err
		}
		defer b.close()
		t.agent, t.redirect = b, b.redirect
		// A browser sent to a client that the server has forgotten never comes
		// back, so only a step-up, whose token was just accepted, reuses one.
		return t.run(ctx, needed, wanted, stepUp)
	}
	t.agent = &script{attempt: t}
	login := fmt.Sprintf("%q %q %q", s.cfg.URL, s.cfg.Person, s.cfg.Login)
	if stepUp { // being denied more scopes says nothing against the password
		login += fmt.Sprint(c.scopes)
	}
	var g *grant
	err = s.cfg.Refusals.try(ctx, login, func() (refused bool, err error) {
		g, err = t.run(ctx, needed, wanted, true)
		return t.refused, err
	})
	return g, err
}

// scopesFor returns the scopes that the sign-in needs, and those with the ones
// that are good to have: what was granted before, and a refresh token.
func (s *Session) scopesFor(a *authority, c challenge, stepUp bool) (needed, wanted []string) {
	var before []string
	if s.last != nil && s.last.Issuer == a.Issuer {
		before = s.last.Scopes
	}
	named := c.scopes
	if len(named) == 0 {
		named = a.scopes
	}
	switch {
	case stepUp:
		needed = union(before, s.cfg.Scopes, named)
	case len(s.cfg.Scopes) > 0:
		return s.cfg.Scopes, union(s.cfg.Scopes, before)
	case len(named) == 0:
		return nil, nil // naming any scope would turn off the server's defaults
	default:
		needed = union(named)
	}
	wanted = union(needed, before)
	if len(wanted) > 0 && len(s.cfg.Scopes) == 0 && slices.Contains(a.ScopesSupported, offlineAccess) {
		wanted = union(wanted, []string{offlineAccess})
	}
	return needed, wanted
}

// run signs in. It starts over, once each, without a reused client or without
// the optional scopes when those may be what failed; never after a refused login.
func (t *attempt) run(ctx context.Context, needed, wanted []string, reuse bool) (*grant, error) {
	client, err := t.configuredClient(t.authority, t.redirect)
	if err != nil {
		return nil, err
	}
	if client == nil && reuse {
		client = t.registeredClient(t.authority, t.redirect, wanted)
	}
	reused := client != nil && client.Dynamic
	if client == nil {
		if client, err = t.register(ctx, t.authority, t.redirect, wanted); err != nil {
			return nil, err
		}
	}
	g, err := t.grant(ctx, *client, wanted)
	failure, failed := errors.AsType[*Error](err)
	switch {
	case !failed || t.refused:
	case reused && (failure.Status >= 400 || failure.code != "" && failure.code != "access_denied"):
		return t.run(ctx, needed, wanted, false)
	case failure.code == "invalid_scope" && len(wanted) > len(needed):
		return t.run(ctx, needed, needed, false)
	}
	return g, err
}

// grant runs the authorization code grant with PKCE.
func (t *attempt) grant(ctx context.Context, client state.Client, scopes []string) (*grant, error) {
	nonce, verifier := rand.Text(), oauth2.GenerateVerifier()
	t.hide(verifier)
	reply, err := t.agent.visit(ctx, t.authorizationURL(client, scopes, nonce, verifier), nonce)
	if err != nil {
		return nil, err
	}
	t.hide(reply.Get("code"))
	if err := t.check(reply, nonce); err != nil {
		return nil, err
	}
	in := state.SignIn{Issuer: t.authority.Issuer, TokenURL: t.authority.TokenEndpoint, Resource: t.authority.resource, Client: client, Scopes: scopes}
	params := url.Values{
		"grant_type":    {"authorization_code"},
		"code":          {reply.Get("code")},
		"code_verifier": {verifier},
		"redirect_uri":  {t.redirect},
	}
	g, err := t.token(ctx, in, params)
	// Metadata lists the server's methods, not the one that this client was set up with.
	if failure, ok := errors.AsType[*Error](err); ok && !client.Dynamic && client.AuthMethod == authBasic &&
		(failure.code == "invalid_client" || failure.Status == http.StatusUnauthorized) &&
		t.authority.authMethod(authPost, authBasic) == authPost {
		in.Client.AuthMethod = authPost
		return t.token(ctx, in, params)
	}
	return g, err
}

func (t *attempt) authorizationURL(client state.Client, scopes []string, nonce, verifier string) string {
	options := []oauth2.AuthCodeOption{
		oauth2.S256ChallengeOption(verifier),
		oauth2.SetAuthURLParam("resource", t.authority.resource),
	}
	if _, scripted := t.agent.(*script); scripted && t.cfg.Person != "" {
		options = append(options, oauth2.SetAuthURLParam("login_hint", t.cfg.Person))
	}
	switch {
	case t.cfg.Several: // alone, since Entra refuses a list
		options = append(options, oauth2.SetAuthURLParam("prompt", "login"))
	case slices.Contains(scopes, offlineAccess) && slices.Contains(t.authority.ScopesSupported, "openid"):
		// OpenID Connect grants offline_access only with a fresh consent.
		options = append(options, oauth2.SetAuthURLParam("prompt", "consent"))
	}
	config := oauth2.Config{
		ClientID:    client.ID,
		RedirectURL: t.redirect,
		Scopes:      scopes,
		Endpoint:    oauth2.Endpoint{AuthURL: t.authority.AuthorizationEndpoint},
	}
	return config.AuthCodeURL(nonce, options...)
}

var replyFixes = map[string]string{
	"access_denied":  "check that the person may use this server and these scopes",
	"invalid_client": "check oauth.clientId",
}

// check judges the authorization response. The issuer comes before the error,
// which must not be shown if it is another server's (RFC 9207).
func (t *attempt) check(reply url.Values, nonce string) error {
	a := t.authority
	fail := func(cause, fix string) *Error { return t.fail(stagePage, a.AuthorizationEndpoint, 0, cause, fix) }
	code := reply.Get("error")
	switch {
	case reply.Has("iss") && reply.Get("iss") != a.Issuer:
		return fail(fmt.Sprintf("the answer came from the issuer %q, not %q", t.quote(reply.Get("iss")), t.quote(a.Issuer)),
			"send iss exactly as the metadata spells it")
	case !reply.Has("iss") && a.AuthorizationResponseIssParameterSupported:
		return fail("the answer has no iss, though the metadata promises it", "send iss, or drop authorization_response_iss_parameter_supported")
	case code != "":
		failure := fail(t.oauthError(code, reply.Get("error_description")), cmp.Or(replyFixes[code], tokenFixes[code], seeLog))
		failure.code = code
		return failure
	case reply.Get("state") != nonce:
		return fail("the answer does not carry the state that was sent", "return state unchanged")
	case reply.Get("code") == "":
		return fail("the answer has no code", "redirect with code and state in the query")
	case reply.Has("iss") && !a.AuthorizationResponseIssParameterSupported:
		t.bent("The authorization server sends iss, but its metadata does not set authorization_response_iss_parameter_supported")
	}
	return nil
}
