/**
 * Guards calls by the routes of a policy. The packages that are exported only to Weir's own modules
 * may change in any release.
 */
@SuppressWarnings({"module", "requires-automatic"})
module dev.weir.engine {
  requires transitive dev.weir;
  requires dev.weir.plugin;
  requires bcrypt;
  requires com.nimbusds.jose.jwt;
  requires java.net.http;
  requires org.apache.commons.codec;
  requires org.snakeyaml.engine;
  requires re2j;
  requires tools.jackson.core;
  requires static org.jspecify;

  exports dev.weir.guard;
  exports dev.weir.engine to
      dev.weir.spring;
  exports dev.weir.engine.limit to
      dev.weir.spring;
  exports dev.weir.engine.route to
      dev.weir.spring;
  exports dev.weir.embedded to
      dev.weir.spring;
  exports dev.weir.policy to
      dev.weir.spring;
  exports dev.weir.loader.schema to
      dev.weir.spring;
  exports dev.weir.request to
      dev.weir.spring;

  uses dev.weir.plugin.FilterFactory;
  uses dev.weir.plugin.clients.ClientSource;
  uses dev.weir.plugin.discovery.ServerSource;
  uses dev.weir.plugin.queue.QueueBroker;
  uses dev.weir.share.SharedStore.SharedStoreProvider;
}
