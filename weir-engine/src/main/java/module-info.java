/**
 * Guards calls by the routes of a policy. The packages that are exported only to Weir's own modules
 * may change in any release.
 */
@SuppressWarnings({"module", "requires-automatic"})
module dev.weir.engine {
  requires transitive dev.weir;
  requires com.nimbusds.jose.jwt;
  requires java.net.http;
  requires org.snakeyaml.engine;
  requires re2j;
  requires tools.jackson.core;
  requires static org.jspecify;

  exports dev.weir.guard;
  exports dev.weir.abuse to
      dev.weir.cli,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.spring;
  exports dev.weir.answer to
      dev.weir.cli,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.spring;
  exports dev.weir.caller to
      dev.weir.cli,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.spring;
  exports dev.weir.engine to
      dev.weir.cli,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.spring;
  exports dev.weir.event to
      dev.weir.cli,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.spring;
  exports dev.weir.explain to
      dev.weir.cli,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.spring;
  exports dev.weir.guard.live to
      dev.weir.cli,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.spring;
  exports dev.weir.json to
      dev.weir.cli,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.spring;
  exports dev.weir.policy to
      dev.weir.cli,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.spring;
  exports dev.weir.policy.edit to
      dev.weir.cli,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.spring;
  exports dev.weir.policy.form to
      dev.weir.cli,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.spring;
  exports dev.weir.policy.section to
      dev.weir.cli,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.spring;
  exports dev.weir.policy.value to
      dev.weir.cli,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.spring;
  exports dev.weir.policy.yaml to
      dev.weir.cli,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.spring;
  exports dev.weir.rank to
      dev.weir.cli,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.spring;
  exports dev.weir.request to
      dev.weir.cli,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.spring;
  exports dev.weir.route to
      dev.weir.cli,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.spring;
  exports dev.weir.scale to
      dev.weir.cli,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.spring;
  exports dev.weir.token to
      dev.weir.cli,
      dev.weir.gateway,
      dev.weir.insight,
      dev.weir.spring;

  uses dev.weir.share.SharedStore.Opener;
}
