/** A policy store on etcd, through its JSON gateway. */
@NullMarked
package dev.weir.etcd;

import org.jspecify.annotations.NullMarked;
