// Credentials that their own form gives away: the tokens of services, and passwords in addresses.
import { rules } from '@secretlint/secretlint-rule-preset-recommend';
import type { SecretLintRuleContext, SecretLintSourceCode } from '@secretlint/types';
import { randomnessOf } from './randomness';
import { type Span, spanOf } from './span';

/** These report a whole address, key or file, where only the secret part is to go, or obey comments in the text. */
const UNUSED_RULES = /-(gcp|privatekey|basicauth|database-connection-string|filter-comments)$/;
/** An account's number is no secret, and the range of the others starts at their name. */
const UNUSED_MESSAGES = ['AWSAccountID', 'AWSSecretAccessKey', 'PackageJSON_xOauthToken', 'Npmrc_authToken'];

/** What secretlint has no rule for: JSON web tokens, Google's keys, some of Slack's, and any short prefix before a long random text. */
const OTHER_TOKEN =
  /(?<![\w-])(?:eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}|AIza[\w-]{35}|(?:xox[a-z](?:\.xox[a-z])?|xapp)-[\w-]{20,}|(?:[a-z]{2,8}(?:_[a-z]{3,4})?_|(?:sk|glpat|pypi|GOCSPX)-|ya29\.)(?=[\w-]{0,19}[A-Z\d])[\w-]{20,})/g;
/** In bits. */
const LEAST_RANDOMNESS = 30;

/** An address's password, or a user without one, who may be a token. */
const URL_USER = /(:\/\/(?:[^\s:/@]{0,64}:)?)([^\s/@'"`]{6,200})@/g;
/** Credentials in looser forms of address: a password with `@` or `/`, a user with `@`, and the addresses of Go's and Oracle's drivers. */
const BEFORE_HOST = /(?<=\w)(?::(?!\/\/)|(?<=:\w{1,32})\/)([^\s'"`:]{8,200})@(?=[a-z\d[])/g;
/** A variable, or a template's field. */
const STAND_IN = /^\$[A-Z_]+$|^\$[a-z_]+$|^[$#]?\{.*\}$|^[<[].*[>\]]$|^%\(\w+\)s$/;
const EXAMPLE = /^(my)?(passw(or)?d|secret|\*+|x+)$/i;

/** secretlint's own runner is asynchronous. Its rules for tokens are not, and need no more of a context than this. */
function secretlintSpans(content: string): Span[] {
  const spans: Span[] = [];
  const context = {
    createTranslator: () => (messageId: string) => ({ messageId }),
    report({ message, range: [start, end] }: Parameters<SecretLintRuleContext['report']>[0]): void {
      if (!UNUSED_MESSAGES.includes(message.messageId)) spans.push({ start, end });
    },
  } as unknown as SecretLintRuleContext;
  for (const rule of rules.filter(({ meta }) => !UNUSED_RULES.test(meta.id)))
    void rule.create(context, { enableIDScanRule: true }).file?.({ content } as SecretLintSourceCode);
  return spans;
}

export function* serviceTokensIn(text: string): Generator<Span> {
  yield* secretlintSpans(text);
  for (const token of text.matchAll(OTHER_TOKEN)) if (randomnessOf(token[0]) >= LEAST_RANDOMNESS) yield spanOf(token);
  for (const { 1: lead, 2: value, index } of text.matchAll(URL_USER)) {
    const isPassword = lead.endsWith(':') && !STAND_IN.test(value) && !EXAMPLE.test(value);
    const isToken = lead === '://' && !value.includes(':') && value.length >= 12 && randomnessOf(value) > 0;
    if (isPassword || isToken) yield { start: index + lead.length, end: index + lead.length + value.length };
  }
  for (const { 1: value, index } of text.includes('@') ? text.matchAll(BEFORE_HOST) : [])
    if (!STAND_IN.test(value) && randomnessOf(value) >= LEAST_RANDOMNESS / 3)
      yield { start: index + 1, end: index + 1 + value.length };
}
