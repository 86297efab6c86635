export const IS_WINDOWS: boolean = process.platform === 'win32';
