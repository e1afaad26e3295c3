/** A store that holds a fleet's policy and its history, such as etcd. */
@NullMarked
package dev.weir.plugin.policy;

import org.jspecify.annotations.NullMarked;
