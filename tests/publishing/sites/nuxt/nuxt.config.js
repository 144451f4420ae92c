export default {
  compatibilityDate: "2026-01-01",
  telemetry: false,
  css: ["~/site.css"],
  app: { head: { title: "Mira Voss", htmlAttrs: { lang: "en" }, link: [{ rel: "icon", href: "data:," }] } },
  nitro: { compressPublicAssets: true },
};
