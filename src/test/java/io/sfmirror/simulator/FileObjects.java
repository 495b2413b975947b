package io.sfmirror.simulator;

import static java.util.Objects.requireNonNull;

import java.util.Map;
import java.util.function.Predicate;

/** The objects that hold files, for a test to edit. */
public final class FileObjects extends SampleFiles {
  public final OrgObject documents;
  public final OrgObject versions;
  public final OrgObject links;
  public final OrgObject attachments;

  public FileObjects(Org org) {
    super(org);
    documents = org.object("ContentDocument");
    versions = org.object("ContentVersion");
    links = org.object("ContentDocumentLink");
    attachments = org.object("Attachment");
  }

  /** Adds a document that is only a web address, and returns the Id of its version. */
  public String addWebLink(String url) {
    return addVersion(Map.of("Title", url, "ContentUrl", url, "ContentSize", "0"));
  }

  /** It goes to the recycle bin with its versions. Its links are removed. */
  public void deleteDocument(String document) {
    Predicate<Map<String, String>> isOfDocument =
        row -> document.equals(row.get("ContentDocumentId"));
    versions.rows().stream()
        .filter(isOfDocument)
        .forEach(row -> versions.delete(requireNonNull(row.get("Id"))));
    links.rows().stream()
        .filter(isOfDocument)
        .forEach(row -> links.delete(requireNonNull(row.get("Id"))));
    documents.delete(document);
  }
}
