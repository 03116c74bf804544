const SECRET_NAMES = [
  /^\.env($|[._-])|\.env($|\.(bak|old|orig|local|backup)$)|^\.envrc$|^\.dev\.vars($|\.)|^\.renviron($|\.)/,
  /^id_(rsa|dsa|ecdsa|ed25519)/,
  /\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|gpg|asc|ovpn|tfstate|tfstate\.backup|tfvars|tfvars\.json)$/,
  /^[._](npmrc|yarnrc|yarnrc\.yml|pypirc|netrc|pgpass|htpasswd|git-credentials|dockercfg|s3cfg|boto|vault-token)$/,
  /^(\.?secrets?|\.?credentials|kubeconfig)($|(\..+)?\.(json|ya?ml|toml|ini|xml|txt|properties|conf|cfg|csv)$)/,
  /^(service[-_]?account|client_secret).*\.json$/,
  /^(local\.settings|auth)\.json$/,
  /^\..*_history$/,
];
const SECRET_FOLDERS = new Set(['.ssh', '.aws', '.azure', '.gnupg', '.kube', '.secrets']);

/** Whether a file is of a kind that holds keys or passwords. Such a file gets no suggestion, and is never read. */
export function isSecret(path: string): boolean {
  const parts = path.toLowerCase().split(/[\\/]/);
  const name = parts.pop()!;
  if (parts.at(-1) === '.docker' && name === 'config.json') return true;
  return parts.some((folder) => SECRET_FOLDERS.has(folder)) || SECRET_NAMES.some((pattern) => pattern.test(name));
}
