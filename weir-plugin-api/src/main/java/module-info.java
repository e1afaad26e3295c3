/** What a plugin implements. */
module dev.weir.plugin {
  requires static org.jspecify;

  exports dev.weir.plugin;
}
