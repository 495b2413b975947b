package io.sfmirror.support;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * The class of the contract suite runs on Trino too. A sync takes seconds there, so not all do.
 *
 * <p>-Dsfmirror.databases=trino tries any other contract test on it, though many of those assume
 * transactions or keys.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
public @interface OnTrino {
  /** Whether the rows travel as Parquet, and not as JSON. */
  boolean byParquet() default false;
}
