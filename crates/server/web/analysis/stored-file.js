/** The file of games that was opened last, kept in the browser for a reload. */

/** @typedef {{name: string, file: Blob, gameId: string}} StoredFile */

/**
 * @template T
 * @param {IDBRequest<T>} request
 * @returns {Promise<T>}
 */
const finished = (request) =>
  new Promise((resolve, reject) => {
    request.addEventListener("success", () => resolve(request.result));
    request.addEventListener("error", () => reject(request.error));
  });

async function store() {
  const opening = indexedDB.open("damier", 1);
  opening.addEventListener("upgradeneeded", () => opening.result.createObjectStore("files"));
  return (await finished(opening)).transaction("files", "readwrite").objectStore("files");
}

/** @param {StoredFile} file */
export const keepFile = async (file) => finished((await store()).put(file, "last"));

/** @returns {Promise<StoredFile | undefined>} */
export const keptFile = async () => finished((await store()).get("last"));
