/** A fleet's policy and its history in etcd, reached through etcd's JSON gateway. */
@NullMarked
package dev.weir.gateway.source.etcd;

import org.jspecify.annotations.NullMarked;
