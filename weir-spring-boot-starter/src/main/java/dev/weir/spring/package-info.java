/**
 * The Spring Boot starter. Applications use {@link dev.weir.spring.Guarded}, and the {@link
 * dev.weir.guard.Weir} bean.
 */
@NullMarked
package dev.weir.spring;

import org.jspecify.annotations.NullMarked;
