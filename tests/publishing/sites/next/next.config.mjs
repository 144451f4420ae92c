export default { output: "export", experimental: { cpus: 1, sri: { algorithm: "sha256" } } };
