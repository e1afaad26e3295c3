package dev.weir.etcd;

import dev.weir.plugin.policy.PolicyStore;
import dev.weir.plugin.policy.PolicyStoreProvider;
import dev.weir.plugin.policy.PolicyStoreSettings;
import java.util.Set;

/** Opens etcd, whose members are named by their HTTP URLs. */
public final class EtcdStoreProvider implements PolicyStoreProvider {
  @Override
  public Set<String> schemes() {
    return Set.of("http", "https");
  }

  @Override
  public String name() {
    return "etcd";
  }

  @Override
  public PolicyStore open(PolicyStoreSettings settings) {
    return new EtcdPolicyStore(new EtcdClient(settings));
  }
}
