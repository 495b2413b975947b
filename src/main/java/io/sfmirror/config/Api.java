package io.sfmirror.config;

/** Which Salesforce API reads the rows. */
public enum Api {
  AUTO,
  SOAP,
  BULK
}
