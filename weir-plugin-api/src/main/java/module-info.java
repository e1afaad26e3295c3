/** What a plugin implements. */
module dev.weir.plugin {
  requires static org.jspecify;

  exports dev.weir.plugin;
  exports dev.weir.plugin.clients;
  exports dev.weir.plugin.discovery;
  exports dev.weir.plugin.policy;
  exports dev.weir.plugin.queue;
}
