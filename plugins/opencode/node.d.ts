declare module "node:child_process" {
  export function spawnSync(
    program: string,
    args: string[],
    options: { input: string; encoding: "utf8"; timeout: number; windowsHide: boolean },
  ): { stdout: string | null };
}
