/** All the CSS that a bundle's modules import. build.mjs defines it. */
declare const BUNDLED_CSS: string;

declare module "*.css" {}
