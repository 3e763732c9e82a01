// Some tests run the `convect` command, which runs from dist/.
export async function setup() {
  await import('../../scripts/build.js');
}
