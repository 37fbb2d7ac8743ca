import { existsSync } from 'node:fs';
import { extname, join } from 'node:path';
import { app, type BrowserWindow, dialog } from 'electron';
import { systemCause } from '../capture/causes.ts';
import { countProcesses } from '../capture/inheritance.ts';
import { readForm } from '../capture/read-form.ts';
import { recordingName } from '../capture/recording-name.ts';
import type { RecordingActions } from '../protocol/shell.ts';
import { EMPTY_RECORD_FORM, type RecordForm } from '../protocol/stored.ts';
import { Recording } from '../session/recording.ts';
import { failure, type Session } from '../session/session.ts';
import type { UserData } from '../session/user-data.ts';

const CHOICES = ['Save…', 'Don’t Save', 'Cancel'];

/** What a window does about recordings: it starts, controls, saves and recovers them, and asks before it loses one. */
export class Recorder {
  constructor(
    private readonly window: BrowserWindow,
    private readonly session: Session,
    private readonly userData: UserData,
  ) {}

  actions(): RecordingActions {
    const { session, userData } = this;
    const control = (act: (capture: NonNullable<Recording['capture']>) => void) => {
      const { recording } = session;
      if (recording?.capture) act(recording.capture);
      recording?.poll();
    };
    return {
      recordForm: () => {
        if (process.platform !== 'linux') return undefined;
        session.prepare();
        return userData.recordForm.read() ?? EMPTY_RECORD_FORM;
      },
      chooseForRecording: async (what) => {
        const properties = [what === 'folder' ? ('openDirectory' as const) : ('openFile' as const)];
        return (await dialog.showOpenDialog(this.window, { title: `Choose the ${what}`, properties })).filePaths[0];
      },
      startRecording: (form) => this.start(form).catch((error: Error) => error.message),
      setPaused: (isPaused) => control((capture) => capture.setPaused(isPaused)),
      setActivity: (activity, isOn) => control((capture) => capture.setActivity(activity, isOn)),
      clearRecording: async () => {
        if (await this.mayClear()) control((capture) => capture.clear());
      },
      stopRecording: () => control((capture) => capture.terminate()),
      saveRecording: () => void this.save(),
      recoverRecording: (id) => void this.recover(id),
      discardInterrupted: (id) => userData.unsaved.discard(id),
    };
  }

  /** Resolves to whether the window's recording, if it has one, may be let go. */
  async mayLeave(): Promise<boolean> {
    const { recording } = this.session;
    if (!recording?.isPrecious) return true;
    const { response } = await dialog.showMessageBox(this.window, {
      type: 'question',
      title: 'Unsaved recording',
      message: `Save the recording of ${recording.state.program}?`,
      detail: `${recording.isRunning ? 'The program will be ended. ' : ''}The recording is lost if you do not save it.`,
      buttons: CHOICES,
      defaultId: 0,
      cancelId: 2,
    });
    return response === 0 ? this.save() : response === 1;
  }

  private async mayClear(): Promise<boolean> {
    const { response } = await dialog.showMessageBox(this.window, {
      type: 'question',
      title: 'Clear the recording',
      message: 'Forget all that has been recorded so far?',
      buttons: ['Clear', 'Cancel'],
      cancelId: 1,
    });
    return response === 0;
  }

  private async start(form: RecordForm): Promise<undefined> {
    const options = readForm(form);
    this.userData.recordForm.write(form);
    if (!(await this.mayLeave())) return;
    try {
      const recording = await Recording.start(options, this.userData.unsaved.add(options.program));
      if (!(await this.session.open([recording.path], { recording }))) await recording.discard();
    } catch (error) {
      throw new Error(`Cannot start ${options.program}: ${systemCause(error as Error)}.`);
    }
  }

  private async save(): Promise<boolean> {
    const { session, userData } = this;
    const { recording } = session;
    if (!recording) return false;
    const { filePath } = await dialog.showSaveDialog(this.window, {
      defaultPath: join(app.getPath('home'), recordingName(recording.state.program)),
      filters: [{ name: 'Warpline recording', extensions: ['warp'] }],
      properties: ['showOverwriteConfirmation', 'createDirectory'],
    });
    if (!filePath || recording !== session.recording) return false;
    await recording.capture?.terminate();
    // The dialog has asked about replacing only the name that was typed.
    const path = extname(filePath) || existsSync(`${filePath}.warp`) ? filePath : `${filePath}.warp`;
    const isSaved = await session.saveRecording(path);
    if (isSaved) userData.addRecent(path);
    return isSaved;
  }

  private async recover(id: string): Promise<void> {
    if (!(await this.mayLeave())) return;
    try {
      const { path, earlierPath } = this.userData.unsaved.claim(id);
      const recording = Recording.recover(path, countProcesses(earlierPath));
      await this.session.open([path], { recording });
    } catch (error) {
      this.session.setNotice(failure('Cannot recover the recording', systemCause(error as Error)));
    }
  }
}
